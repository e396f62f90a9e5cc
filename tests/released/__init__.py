"""What each release stored and offered."""
