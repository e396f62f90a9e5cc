"""What spans the stages: the home page, exams, imports and undoing them, and removal."""
