"""How a worker shows that it takes work: it answers roll calls, or beats for a job."""

import socket
import uuid
from dataclasses import dataclass

from celery import shared_task
from django.db.models.functions import Now

from jobs.models import Worker


@dataclass(frozen=True)
class WorkerIdentity:
    id: uuid.UUID
    queue: str
    gpus: list[str]


# Set in a worker's process. A command that runs a job itself is no worker.
this_worker: WorkerIdentity | None = None


def roll_call_queue(queue: str) -> str:
    """Only this machine's worker listens to it, so that no other can answer in its place."""
    return f"{queue}-roll-call-{socket.gethostname()}"


@shared_task(name="readroom.roll_call")
def note_presence() -> None:
    if this_worker:
        Worker.objects.update_or_create(
            host=socket.gethostname(),
            queue=this_worker.queue,
            defaults={"seen_at": Now(), "gpus": this_worker.gpus},
        )
