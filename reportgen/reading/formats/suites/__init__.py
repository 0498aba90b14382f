"""The logs of tools that evaluate language models, as a table of items for each model."""
