"""Running one claimed job to its end."""

import contextlib
import errno
import gc
import logging
import shutil
import traceback

from django.conf import settings
from django.db import InterfaceError, InternalError, OperationalError
from django.db.models.functions import Now
from pydantic_core import to_jsonable_python

from common.refusal import Refusal
from jobs.claims import Claim, ClaimLost, cancel_orphans
from jobs.models import Job
from jobs.registry import KINDS

NEARLY_FULL_BYTES = 2**20
logger = logging.getLogger(__name__)


def run_claimed(claim: Claim) -> None:
    # Jobs make millions of short-lived rows. At Python's 700, a sixth of an import is collection.
    gc.set_threshold(100_000)
    with contextlib.suppress(ClaimLost), claim.kept_alive():
        try:
            publish = KINDS[claim.job.kind].run(claim)
            with claim.writing():
                result = to_jsonable_python(publish())
                claim.update(
                    state=Job.State.DONE, result=result, progress=1, step="", finished_at=Now()
                )
        except ClaimLost:
            raise
        except (OperationalError, InterfaceError, InternalError) as error:
            # The database is away or busy. Without heartbeats the sweeper starts the job again.
            logger.error("Job %s lost the database: %s", claim.job.pk, type(error).__name__)
        except Exception as error:
            claim.update(state=Job.State.FAILED, error=_cause(claim, error), finished_at=Now())
            cancel_orphans()


def _cause(claim: Claim, error: Exception) -> str:
    # Libraries report a full disk in many ways, and some have deleted their file by then.
    is_full = shutil.disk_usage(settings.READROOM_HOME).free < NEARLY_FULL_BYTES
    if is_full or (isinstance(error, OSError) and error.errno == errno.ENOSPC):
        return "The disk is full. Free some space under READROOM_HOME, then retry."
    if isinstance(error, Refusal):
        return str(error)
    # The frames without the message, which may quote a report or an identifier.
    frames = traceback.format_tb(error.__traceback__) + getattr(error, "forked_frames", [])
    claim.log("".join(frames) + type(error).__name__)
    return f"Unexpected {type(error).__name__}. The job's log shows where."
