"""Plots of versions, sweeps and training curves."""
