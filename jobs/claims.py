"""A worker's hold on a job. Cancelling or recovering the job ends the hold."""

import datetime
import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import Error, connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from accounts.models import Dataset
from jobs import presence
from jobs.models import SILENCE_LIMIT, Job, LogLine
from jobs.registry import KINDS

HEARTBEAT_SECONDS = SILENCE_LIMIT.total_seconds() / 10
PROGRESS_SECONDS = 0.5
ORPHANED = "The job before it did not finish."

Watcher = Callable[[str, float | None], None]
logger = logging.getLogger(__name__)


class ClaimLost(Exception):
    """The job was cancelled or given to another worker, so this one must stop."""


class Interrupted(Exception):
    """Part of the job was asked to stop, as when a machine shuts down. It is queued again."""


class Postponed(Exception):
    """The job has to wait, and gives up its worker meanwhile. It then starts again."""

    def __init__(self, until: datetime.datetime, why: str) -> None:
        self.until, self.why = until, why


def due_jobs() -> QuerySet[Job]:
    """Those that are queued, not postponed, and follow no job that has yet to finish."""
    done = Job.objects.filter(state=Job.State.DONE)
    # No join: Django would move the state test into a subquery, which PostgreSQL does not
    # check again after waiting for another worker's UPDATE of the same row.
    queued = Job.objects.filter(Q(after=None) | Q(after__in=done), state=Job.State.QUEUED)
    return queued.filter(Q(not_before=None) | Q(not_before__lte=Now()))


def ready_jobs() -> QuerySet[Job]:
    """Those that a worker may take now. See `JobKind.runs_alone` for what holds a due job up."""
    alone = Q(kind__in=[name for name, kind in KINDS.items() if kind.runs_alone])
    running = Job.objects.filter(dataset=OuterRef("dataset"), state=Job.State.RUNNING)
    due_alone = due_jobs().filter(alone, dataset=OuterRef("dataset"))
    has_its_turn = ~Exists(due_alone.filter(pk__lt=OuterRef("pk")))
    has_the_queue = ~Exists(running.filter(queue=OuterRef("queue")))
    return due_jobs().filter(
        ~Exists(running.filter(alone)),
        (alone & has_its_turn & has_the_queue) | (~alone & ~Exists(due_alone)),
    )


def cancel_orphans() -> None:
    """End the jobs that wait for one which will not finish. Retrying that one brings them back."""
    ended = Job.objects.filter(state__in=Job.UNFINISHED)
    orphans = Job.objects.filter(state=Job.State.QUEUED, after__in=ended)
    while orphans.update(state=Job.State.CANCELLED, error=ORPHANED, finished_at=Now()):
        pass


@transaction.atomic
def claim_job(job_id: int, watcher: Watcher | None = None) -> "Claim | None":
    """Take the job, unless it is taken, over or still waiting for another."""
    # Claims in one dataset take turns, so that each sees which jobs the others have started.
    owner = Dataset.objects.filter(pk__in=Job.objects.filter(pk=job_id).values("dataset"))
    owner.select_for_update(no_key=True).first()
    token = uuid.uuid4()
    worker = presence.this_worker
    job = ready_jobs().filter(pk=job_id)
    is_taken = job.update(
        state=Job.State.RUNNING,
        claim=token,
        worker_id=worker.id if worker else None,
        attempts=F("attempts") + 1,
        not_before=None,
        started_at=Now(),
        heartbeat_at=Now(),
    )
    return Claim(Job.objects.get(pk=job_id), token, watcher) if is_taken else None


class Claim:
    def __init__(self, job: Job, token: uuid.UUID, watcher: Watcher | None) -> None:
        self.job = job
        self.dataset = job.dataset
        self._lost = threading.Event()
        self._row = Job.objects.filter(pk=job.pk, claim=token, state=Job.State.RUNNING)
        self._watcher = watcher
        self._step = ""
        self._reported_at = 0.0

    def progress(self, step: str, share: float | None = None) -> None:
        """Show how far the job is. Raises ClaimLost, so it is also where a job stops."""
        if self._watcher:
            self._watcher(step, share)
        if step != self._step or time.monotonic() - self._reported_at > PROGRESS_SECONDS:
            self._step = step
            self._reported_at = time.monotonic()
            self.update(step=step, progress=share)

    def stop_if_lost(self) -> None:
        if self._lost.is_set():
            raise ClaimLost

    def log(self, text: str) -> None:
        """Add a line to the job's log. Keep report text and identifiers out of it."""
        LogLine.objects.create(job=self.job, text=text)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that holds the job's row, so the claim cannot be lost inside it."""
        with transaction.atomic():
            if connection.vendor == "postgresql":
                # Without a limit, a worker that froze here would keep the row locked for good.
                limit = int(2000 * SILENCE_LIMIT.total_seconds())
                with connection.cursor() as cursor:
                    cursor.execute(f"SET LOCAL idle_in_transaction_session_timeout = {limit}")
            self.update()
            yield

    def update(self, **fields: object) -> None:
        # The database's clock, because workers' clocks may differ from the sweeper's.
        if not self._row.update(heartbeat_at=Now(), **fields):
            self._lost.set()
            raise ClaimLost

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        finished = threading.Event()
        threading.Thread(target=self._beat, args=[finished], daemon=True).start()
        try:
            yield
        finally:
            finished.set()

    def _beat(self, finished: threading.Event) -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            try:
                self.update()
                presence.note_presence()
            except ClaimLost:
                break
            except Error:
                logger.warning("Job %s could not write its heartbeat", self.job.pk)
                connection.close()
        connection.close()
