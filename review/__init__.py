"""Reader studies: their design, cases, blind reading, grades and results."""
