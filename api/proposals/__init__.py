"""What `init` proposes for each role, from a table's names and values. Where two columns could fill one, it asks."""
