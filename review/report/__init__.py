"""A closed study's report for a journal: one download, made from what was really done."""
