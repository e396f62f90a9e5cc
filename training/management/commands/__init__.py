"""The `train` and `predict` commands."""
