"""Reading a user's table, cutting it into windows, and encoding its features."""
