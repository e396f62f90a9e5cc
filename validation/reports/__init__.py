"""Validations: one model's scores on one cohort against one reference, and their report."""
