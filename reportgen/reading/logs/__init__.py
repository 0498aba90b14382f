"""Training logs: values by step or epoch."""
