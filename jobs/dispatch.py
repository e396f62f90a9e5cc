"""Creating jobs and waking workers for them."""

import logging
from typing import Any

from celery import shared_task
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from jobs.claims import ORPHANED, cancel_orphans, claim_job, due_jobs, ready_jobs
from jobs.models import Job, LogLine
from jobs.registry import KINDS
from jobs.runner import run_claimed

MOST_WOKEN = 10  # Each of these wakes more when it ends.
logger = logging.getLogger(__name__)


def create_job(
    kind: str, dataset: Dataset, by: User | None, *, after: Job | None = None, **params: Any
) -> Job:
    """The row alone. Pass it to `send`, or run it in this process."""
    return Job.objects.create(
        kind=kind,
        title=KINDS[kind].title,
        queue=KINDS[kind].queue,
        dataset=dataset,
        created_by=by,
        after=after,
        params=params,
        sent_at=Now(),
    )


def send(job: Job) -> Job:
    transaction.on_commit(lambda: _wake_worker(job))
    return job


def send_once(kind: str, dataset: Dataset, by: User | None) -> Job:
    """For jobs that only bring something up to date: one that is still waiting will do."""
    waiting = due_jobs().filter(kind=kind, dataset=dataset)
    # Its row stays locked until the caller commits, so it cannot start without the change.
    with transaction.atomic():
        job = waiting.select_for_update(no_key=True, of=["self"]).first()
        return job or send(create_job(kind, dataset, by))


def _wake_worker(job: Job) -> None:
    try:
        run_job.apply_async([job.pk], queue=job.queue)
    except Exception as error:  # Each transport has its own errors, and none may lose the job.
        logger.warning("Job %s waits for the broker: %s", job.pk, type(error).__name__)


@shared_task(name="readroom.run_job")
def run_job(job_id: int) -> None:
    if claim := claim_job(job_id):
        run_claimed(claim)
        wake_waiting_jobs(claim.dataset)


def wake_waiting_jobs(dataset: Dataset) -> None:
    """After a job has ended: those that follow it, and those that it held up."""
    for job in ready_jobs().filter(dataset=dataset).order_by("pk")[:MOST_WOKEN]:
        send(job)


@transaction.atomic
def cancel(job: Job, by: User | None) -> None:
    active = Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE)
    if not active.update(state=Job.State.CANCELLED, claim=None, finished_at=Now()):
        raise Refusal("This job has already ended.")
    cancel_orphans()
    LogLine.objects.create(job=job, text=f"Cancelled by {by or 'the command line'}.")
    audit(by, job.dataset, "job cancelled", job=job.pk)
    wake_waiting_jobs(job.dataset)


@transaction.atomic
def retry(job: Job, by: User) -> None:
    unfinished = Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED)
    locked = unfinished.select_for_update(no_key=True).first()
    if locked is None:
        raise Refusal("Only a failed or cancelled job can be retried.")
    why_no_retry = KINDS[job.kind].why_no_retry
    if why_no_retry and (reason := why_no_retry(locked)):
        raise Refusal(reason)
    if job.after and job.after.can_retry:
        raise Refusal(f"Retry job {job.after_id} first. This one will follow it.")
    _queue_again(unfinished)
    LogLine.objects.create(job=job, text=f"Retried by {by}.")
    audit(by, job.dataset, "job retried", job=job.pk)
    send(job)


def _queue_again(jobs: QuerySet[Job]) -> None:
    """With the jobs that were cancelled for their sake."""
    ids = list(jobs.values_list("pk", flat=True))
    if not ids:
        return
    jobs.update(
        state=Job.State.QUEUED,
        attempts=0,
        error="",
        step="",
        progress=None,
        not_before=None,
        sent_at=Now(),
        started_at=None,
        finished_at=None,
    )
    _queue_again(Job.objects.filter(after__in=ids, error=ORPHANED))
