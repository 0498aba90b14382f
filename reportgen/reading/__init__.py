"""Files and frames in, aligned Predictions out. No statistics."""
