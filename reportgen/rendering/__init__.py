"""An Evaluation as HTML, PDF, Markdown, JSON or terminal text."""
