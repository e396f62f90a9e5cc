"""An app with one kind of job, which never ends."""
