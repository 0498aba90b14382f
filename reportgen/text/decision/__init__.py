"""The decision, in plain sentences: a headline that is an action, and a few words under it."""
