"""Seeded trials of the evaluator against known truth. See docs/simulation.md."""
