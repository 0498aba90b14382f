"""Parquet parts tallied where they lie, with Dask. Only `engine` imports it."""
