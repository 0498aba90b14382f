"""One module a kind of figure: numbers in, Figure out."""
