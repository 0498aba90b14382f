"""Estimates, comparisons, the leaderboard, slices and requirements, for any task."""
