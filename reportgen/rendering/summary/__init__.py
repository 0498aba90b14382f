"""What page one, the Markdown and the terminal all say."""
