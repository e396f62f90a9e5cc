"""Whether the parts of a site are up."""

import shutil
from typing import NamedTuple

from celery import current_app
from django.conf import settings
from django.db import Error, connection

from jobs.models import Queue, live_workers

LOW_DISK_BYTES = 2**30


class Health(NamedTuple):
    database: bool
    broker: bool
    workers: dict[str, int]  # by queue: the machines whose worker is taking messages or is at work
    free_bytes: int

    @property
    def disk(self) -> bool:
        return self.free_bytes > LOW_DISK_BYTES

    @property
    def status(self) -> str:
        if not self.database:
            return "down"
        if self.broker and self.disk and all(self.workers.values()):
            return "ok"
        return "degraded"


def check_health() -> Health:
    try:
        serving = list(live_workers().values_list("queue", flat=True))
        has_database = True
    except Error:
        connection.close()
        serving = []
        has_database = False
    return Health(
        database=has_database,
        broker=_broker_answers(),
        workers={queue: serving.count(queue) for queue in Queue.values},
        free_bytes=shutil.disk_usage(settings.READROOM_HOME).free,
    )


def _broker_answers() -> bool:
    if settings.BROKER_FILE:  # It is a file beside the database.
        return True
    try:
        with current_app.connection_for_write() as broker:
            broker.connect()
    except Exception:  # Each transport has its own errors.
        return False
    return True
