"""Runs: launching and following them, their results, and scoring exams with them."""
