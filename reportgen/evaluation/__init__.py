"""Predictions in, an Evaluation out: thresholds, comparisons, the verdict and findings."""
