"""Cohorts: named selections of exams, frozen once something uses them, and their export."""
