"""Rows as plain values, and the one way to reach them: an Accumulator run on a TestSet."""
