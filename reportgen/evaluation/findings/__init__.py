"""What a reviewer should know before deciding. Each check yields findings with a stable code."""
