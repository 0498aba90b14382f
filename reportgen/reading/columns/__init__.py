"""Which column plays which role, and its values as labels, numbers or ids."""
