"""Whether the parts of a site are up."""

import shutil
from typing import Any, NamedTuple

from celery import current_app
from django.conf import settings
from django.db import Error, connection

from jobs.models import Queue, live_workers

LOW_DISK_BYTES = 2**30


class Health(NamedTuple):
    database: bool
    broker: bool
    workers: dict[str, int]  # by queue
    free_bytes: int

    @property
    def disk(self) -> bool:
        return self.free_bytes > LOW_DISK_BYTES

    @property
    def public(self) -> dict[str, Any]:
        parts = {"database": self.database, "broker": self.broker, "disk": self.disk}
        is_whole = all(parts.values()) and all(self.workers.values())
        status = "ok" if is_whole else "degraded" if self.database else "down"
        return {"status": status, **parts, "workers": self.workers}


def check_health() -> Health:
    try:
        database, serving = True, list(live_workers().values_list("queue", flat=True))
    except Error:
        connection.close()
        database, serving = False, []
    workers = {queue: serving.count(queue) for queue in Queue.values}
    return Health(
        database, _broker_answers(), workers, shutil.disk_usage(settings.READROOM_HOME).free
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
