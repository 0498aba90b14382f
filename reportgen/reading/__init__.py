"""Files and frames in, Predictions out. It computes no statistic."""
