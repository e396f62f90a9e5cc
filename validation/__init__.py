"""Testing any model on a site's exams. Its subpackages, from the top: error_review, reports, scores
and the pure stats.
"""
