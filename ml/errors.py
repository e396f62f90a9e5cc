class TrainingError(Exception):
    """A problem that the person who launched the run can fix. The message says how."""


def brief(error: Exception) -> str:
    """A library's error, to quote inside one of ours."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
