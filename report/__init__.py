"""Shows a record: figures, documents, diffs and tickets. Imports no ML library."""
