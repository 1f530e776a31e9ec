"""What keeps the manual in step with the code."""
