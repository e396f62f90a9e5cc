"""Filters for the pages of a validation."""
