"""Folders of Parquet parts, checked where they lie and never joined."""
