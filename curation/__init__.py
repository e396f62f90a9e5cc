"""From sentences to labels. Its subpackages, from the top: checks, cohorts, labels, tagging, rules,
suggestions, ontology and language. The modules beside them hold what several of them share.
"""
