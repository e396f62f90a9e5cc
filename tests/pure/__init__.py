"""Tests that need no database, by package."""
