"""Whole processes, timed in turn. See docs/performance.md."""
