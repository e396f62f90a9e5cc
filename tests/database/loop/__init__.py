"""Tests of one dataset that has been through the whole loop."""
