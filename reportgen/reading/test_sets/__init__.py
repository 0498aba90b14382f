"""Several test sets: from a pattern in the paths, a column, or the targets of a regression."""
