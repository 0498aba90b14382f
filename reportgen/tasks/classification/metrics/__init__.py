"""The metrics of labels, of ranking and of probabilities."""
