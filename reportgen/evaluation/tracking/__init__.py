"""Many runs over time or over settings: histories, sweeps and training curves."""
