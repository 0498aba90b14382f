"""Each file format, and a DataFrame, as a Table of named columns."""
