"""Judges data and scores: gates, statistics, policy, findings and changes. Imports no ML library."""
