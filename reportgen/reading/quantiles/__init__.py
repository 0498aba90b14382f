"""Quantile forecasts: a column for each level, or a row for each as forecast hubs write them."""
