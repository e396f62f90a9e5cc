from datetime import timedelta

from django.utils import timezone

from accounts.models import AuditEvent
from jobs.results import JobResult

LONG_AGO = timezone.now() - timedelta(minutes=5)


class Answer(JobResult):
    answer: int


def published():
    return AuditEvent.objects.filter(action="published").count()


def publish():
    AuditEvent.objects.create(action="published")
    return Answer(answer=42)


def state_of(job):
    job.refresh_from_db()
    return job.state
