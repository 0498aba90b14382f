"""Several test sets. Each is evaluated alone, and the decision rests on their weighted mean."""
