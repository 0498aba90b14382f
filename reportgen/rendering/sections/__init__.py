"""One module a section: each turns an Evaluation into tables and figures, or into nothing."""
