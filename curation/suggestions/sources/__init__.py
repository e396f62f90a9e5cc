"""The sources of suggestions, and what they have in common. Neither Django nor Celery is used."""
