"""YAML or keyword arguments in, a validated Config out."""
