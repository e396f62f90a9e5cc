"""Error review: people look at the exams on which a model and its reference disagree."""
