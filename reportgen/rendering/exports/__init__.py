"""The report for Python: its plots as Matplotlib figures, and its tables as DataFrames."""
