"""Tallies of rows, and the metrics computed from them. NumPy only; no I/O."""
