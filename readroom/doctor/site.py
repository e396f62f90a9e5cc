"""The checks of what all of a site's machines share."""

import os
import tempfile
from pathlib import Path

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F

from common.refusal import Refusal
from jobs.health import LOW_DISK_BYTES, check_health
from jobs.models import Worker
from readroom.doctor.outcomes import Caution

AMPLE_DISK_BYTES = 10 * 2**30


def database_trouble(error: Exception) -> Refusal:
    cause = str(error).strip().partition("\n")[0]
    if connection.vendor == "postgresql":
        way_out = "Check that PostgreSQL is running, and that DATABASE_URL names it."
    else:
        way_out = "Check READROOM_HOME's free space and permissions, or restore a backup."
    return Refusal(f"It cannot be used ({cause}). {way_out}")


def check_database() -> str:
    try:
        with transaction.atomic():
            # It changes no row, and a read-only database still refuses it.
            Worker.objects.filter(pk=0).update(host=F("host"))
        version = ".".join(map(str, connection.get_database_version()))
    except Error as error:
        raise database_trouble(error) from None
    return f"{connection.display_name} {version} takes writes."


def check_broker() -> str:
    if not check_health().broker:
        raise Refusal(
            "Redis does not answer, so jobs wait. Check that it is running, and REDIS_URL's "
            "address and password."
        )
    return "It is a file beside the database." if settings.BROKER_FILE else "Redis answers."


def check_workers() -> str:
    workers = check_health().workers
    if unserved := [queue for queue, count in workers.items() if not count]:
        raise Caution(
            f"No worker is serving the {' or the '.join(unserved)} queue, so jobs from pages wait. "
            "`readroom serve` starts workers, and `readroom worker` adds more."
        )
    return f"The cpu queue has {workers['cpu']}, and the gpu queue has {workers['gpu']}."


def check_disk() -> str:
    """It gives no exact figure, which could tell a blinded reader what has been stored."""
    free = check_health().free_bytes
    if free <= LOW_DISK_BYTES:
        raise Refusal("Under 1 GB is free in READROOM_HOME. Free some space there.")
    try:
        with tempfile.TemporaryDirectory(prefix="scoring-", dir=settings.READROOM_HOME) as name:
            Path(name, "first").write_bytes(b"written")
            os.link(Path(name, "first"), Path(name, "second"))
    except OSError as error:
        raise Refusal(
            f"A file cannot be written and linked in READROOM_HOME ({error.strerror}). Give this "
            "user the right to write there, on a file system that has hard links."
        ) from None
    if free <= AMPLE_DISK_BYTES:
        raise Caution("Under 10 GB are free in READROOM_HOME. Imports and runs may need more.")
    return "READROOM_HOME takes files, and has over 10 GB free."
