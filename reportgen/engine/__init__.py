"""The two kinds of TestSet: one chunk in memory, and Parquet parts on a Dask cluster."""
