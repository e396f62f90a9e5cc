"""A dataset's findings: changing, merging and retiring them, and ontology files."""
