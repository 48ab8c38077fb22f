"""Shows a record: figures, wording and documents. Imports no ML library."""
