"""The `ingest` and `tags` commands."""
