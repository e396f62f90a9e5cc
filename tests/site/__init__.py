"""Tests of a real server and worker, mostly in a browser."""
