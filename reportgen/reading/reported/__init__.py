"""Figures that were computed elsewhere, in the shapes that people save them."""
