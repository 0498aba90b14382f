"""The steps from a config to a Study, in order."""
