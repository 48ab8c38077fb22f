"""The user's own models: one module for each library's files."""
