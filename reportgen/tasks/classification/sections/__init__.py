"""The sections that show those analyses."""
