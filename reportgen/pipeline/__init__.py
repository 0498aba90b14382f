"""The steps from a config to an Evaluation, in order."""
