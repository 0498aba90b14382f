"""What a reviewer should know before deciding. These checks apply to every task."""
