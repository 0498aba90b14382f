"""The sentences of the decision, the verdict, the requirements and the tracking sections."""
