"""Several files put in one row order, and checked against each other."""
