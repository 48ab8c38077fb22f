"""Makes scores: the table, windows, embeddings, tuning, fitting and calibration."""
