"""Measurements of the product that take too long for the tests."""
