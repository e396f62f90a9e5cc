"""People's tags, the verdicts that follow from them, the tagger's queue, and tag files."""
