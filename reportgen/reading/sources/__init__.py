"""Where result files come from: paths and globs, git revisions and MLflow runs."""
