"""Monitoring: later rows against what was validated. Nothing here is fitted on the later rows."""
