"""The `scores` command."""
