from datetime import timedelta
from typing import TypeVar

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from accounts.models import Dataset, User
from jobs.results import JobResult

Result = TypeVar("Result", bound=JobResult)
SILENCE_LIMIT = timedelta(seconds=settings.READROOM_SILENCE_SECONDS)


class Queue(models.TextChoices):
    CPU = "cpu"
    GPU = "gpu"


class Job(models.Model):
    """The truth about one piece of background work. A broker message only wakes a worker."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)
    UNFINISHED = (State.FAILED, State.CANCELLED)

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="jobs")
    kind = models.CharField(max_length=50)
    title = models.CharField(max_length=100)
    params = models.JSONField(default=dict)
    queue = models.CharField(max_length=10, choices=Queue)
    after = models.ForeignKey("self", models.PROTECT, null=True, related_name="followers")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    claim = models.UUIDField(null=True)
    # The worker process that claimed it last, so that a clean stop can hand its jobs back.
    worker_id = models.UUIDField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    progress = models.FloatField(null=True)
    step = models.CharField(max_length=200, blank=True)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)

    created_at = models.DateTimeField(auto_now_add=True)
    not_before = models.DateTimeField(null=True)  # see `jobs.claims.Postponed`
    sent_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ("-pk",)

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def is_silent(self) -> bool:
        """Its row says running, but its heartbeat has stopped. A sweeper will queue it again."""
        if self.state != self.State.RUNNING or self.heartbeat_at is None:
            return False
        return timezone.now() - self.heartbeat_at > SILENCE_LIMIT

    @property
    def is_postponed(self) -> bool:
        return self.state == self.State.QUEUED and self.not_before is not None

    @property
    def is_waiting(self) -> bool:
        return self.state == self.State.QUEUED or self.is_silent

    @property
    def shown_state(self) -> str:
        return "interrupted" if self.is_silent else self.state

    def result_as(self, shape: type[Result]) -> Result | None:
        """None until the job is done."""
        return shape.model_validate(self.result) if self.state == self.State.DONE else None

    @property
    def can_retry(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def seconds(self) -> float | None:
        if self.started_at is None:
            return None
        until = self.heartbeat_at if self.is_waiting else self.finished_at
        return ((until or timezone.now()) - self.started_at).total_seconds()

    @property
    def waiting_for(self) -> str:
        if self.is_silent:
            return "Its worker has stopped answering. It will go on when a worker takes it again."
        if self.is_postponed:
            return self.step
        if self.after and self.after.state != self.State.DONE:
            return f"Waiting for job {self.after_id}: {self.after.title}"
        if not live_workers().filter(queue=self.queue).exists():
            return f"No worker is serving the {self.queue} queue. Start one with `readroom worker`."
        ahead = Job.objects.filter(queue=self.queue, state=self.State.QUEUED, pk__lt=self.pk)
        return f"Waiting for a worker, number {ahead.count() + 1} in the {self.queue} queue"


class LogLine(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="log")
    created_at = models.DateTimeField(auto_now_add=True)
    text = models.TextField()

    class Meta:
        ordering = ("pk",)


class Worker(models.Model):
    """When the worker for one queue on one machine last took a message, or worked on a job."""

    host = models.CharField(max_length=255)
    queue = models.CharField(max_length=10, choices=Queue)
    gpus = models.JSONField(default=list)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["host", "queue"], name="one_worker_row"),)


def live_workers() -> models.QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=Now() - SILENCE_LIMIT).order_by("host", "queue")


def heartbeat_stopped() -> models.Q:
    """`Job.is_silent` as a filter."""
    return models.Q(state=Job.State.RUNNING, heartbeat_at__lt=Now() - SILENCE_LIMIT)
