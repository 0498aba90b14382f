"""One package a task. `classification` holds what `binary` and `multiclass` share."""
