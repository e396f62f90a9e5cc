"""The three things that people come for, and where a dataset stands in each: the home page."""
