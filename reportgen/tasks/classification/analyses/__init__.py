"""What is worked out about classifiers besides their metrics."""
