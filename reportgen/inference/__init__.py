"""Intervals, paired tests and resampling. Nothing here knows a metric by name."""
