"""Implementation testing: production's scores against the validated model's, row by row."""
