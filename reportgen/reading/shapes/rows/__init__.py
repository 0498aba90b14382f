"""Which of a file's rows count: splits, `where` and `ignore`."""
