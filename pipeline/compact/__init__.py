"""The compact checkpoints, and the script that pre-trains them."""
