"""The site itself: settings, addresses, the Celery app, its processes and backups."""

# Importing the Celery app makes it the current one, which `jobs` sends its messages through.
from readroom.celery import app as celery_app

__all__ = ["celery_app"]
