"""The commands that analyse a file of grades."""
