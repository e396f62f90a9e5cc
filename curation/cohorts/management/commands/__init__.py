"""The `labels` command."""
