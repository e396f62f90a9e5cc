"""Models, which are whatever gives exams scores: a finished run, or a table from elsewhere."""
