"""The sentences of the verdict and the requirements."""
