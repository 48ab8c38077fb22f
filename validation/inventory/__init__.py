"""Many dossiers as one row a model."""
