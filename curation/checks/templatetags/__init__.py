"""The note on label quality that any page can show."""
