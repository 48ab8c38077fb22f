"""Pure functions from labels, weights and scores to figures with intervals."""
