"""What a metric is, and the accumulators that several tasks share. Each task has its own list."""
