"""The commands that run, back up and restore a site."""
