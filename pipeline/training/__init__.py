"""Sampling, tuning and fitting, on rows before the holdout."""
