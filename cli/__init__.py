"""Argument parsing and terminal output only. Each command imports what it needs when it runs."""
