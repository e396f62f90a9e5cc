"""The `ingest`, `resplit` and `tags` commands."""
