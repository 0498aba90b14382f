"""The statistics of many models: versions, sweeps and training curves."""
