"""What the tasks share whose metrics are each the mean of a value for every item."""
