"""The sections on a history, a sweep and training curves."""
