"""Roles that no usual name gives away, from words within names and from the values."""
