"""Reading one sentence of radiology English: terms, negation and hedges. Pure."""
