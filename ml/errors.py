class TrainingError(Exception):
    """A problem that the person who launched the run can fix. The message says how."""
