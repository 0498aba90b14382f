"""What the binary and multiclass tasks share. It is not a task itself."""
