"""The sweeper: what makes jobs finish although workers die and messages get lost."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Greatest, Now

from jobs.claims import cancel_orphans, ready_jobs
from jobs.dispatch import send
from jobs.models import SILENCE_LIMIT, Job, LogLine, heartbeat_stopped

MAX_ATTEMPTS = 3
GAVE_UP = (
    f"The worker stopped {MAX_ATTEMPTS} times while running this job. "
    "It may be running out of memory, or the database may be away or on a full disk."
)


def sweep() -> None:
    """Safe to call from several processes at once."""
    silent = Job.objects.filter(heartbeat_stopped())
    for job in silent:
        row = silent.filter(pk=job.pk, claim=job.claim)
        with transaction.atomic():
            if not row.select_for_update(no_key=True, skip_locked=True).exists():
                continue  # Its worker is in the middle of a write.
            if job.attempts >= MAX_ATTEMPTS:
                row.update(state=Job.State.FAILED, claim=None, error=GAVE_UP, finished_at=Now())
            elif row.update(state=Job.State.QUEUED, claim=None, sent_at=Now()):
                LogLine.objects.create(job=job, text="The worker went silent. Starting again.")
                send(job)

    cancel_orphans()
    unanswered = ready_jobs().filter(sent_at__lt=Now() - SILENCE_LIMIT)
    for job in unanswered.order_by("pk"):
        if unanswered.filter(pk=job.pk).update(sent_at=Now()):
            send(job)


@transaction.atomic
def restart(jobs: QuerySet[Job], why: str) -> None:
    """Take those that are running from their workers, and queue them again.

    The job was not at fault, so the attempt does not count.
    """
    for job in jobs.filter(state=Job.State.RUNNING):
        row = Job.objects.filter(pk=job.pk, claim=job.claim, state=Job.State.RUNNING)
        attempts = Greatest(F("attempts") - 1, 0)
        if row.update(state=Job.State.QUEUED, claim=None, attempts=attempts, sent_at=Now()):
            LogLine.objects.create(job=job, text=why)
            send(job)
