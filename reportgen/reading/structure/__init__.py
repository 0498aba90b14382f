"""What makes rows depend on each other: time, repeats, and columns that were given no role."""
