"""See docs/architecture.md for what each folder tests."""
