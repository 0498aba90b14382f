"""One file to the tables of its models, and the rows of each that count."""
