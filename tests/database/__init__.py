"""Tests that run on both databases, by package."""
