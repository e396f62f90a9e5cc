"""Running one claimed job to its end."""

import contextlib
import gc
import logging
import traceback

from django.db import InterfaceError, InternalError, OperationalError
from django.db.models import F
from django.db.models.functions import Now
from pydantic_core import to_jsonable_python

from common.refusal import Refusal
from jobs.claims import Claim, ClaimLost, Interrupted, Postponed, cancel_orphans
from jobs.full_disk import is_from_full_disk
from jobs.models import Job
from jobs.registry import KINDS

DATABASE_ERRORS = (OperationalError, InterfaceError, InternalError)
DISK_FULL = "The disk is full. Free some space under READROOM_HOME, then retry."
logger = logging.getLogger(__name__)


def run_claimed(claim: Claim) -> None:
    # Jobs make millions of short-lived rows. At the default threshold of 700, an import spends a
    # sixth of its time collecting garbage.
    gc.set_threshold(100_000)
    try:
        with contextlib.suppress(ClaimLost), claim.kept_alive():
            _run_and_record(claim)
    except DATABASE_ERRORS as error:
        # The database is away or busy. Without heartbeats the sweeper starts the job again.
        logger.error("Job %s lost the database: %s", claim.job.pk, type(error).__name__)


def _run_and_record(claim: Claim) -> None:
    try:
        publish = KINDS[claim.job.kind].run(claim)
        with claim.writing():
            result = to_jsonable_python(publish())
            claim.update(
                state=Job.State.DONE, result=result, progress=1, step="", finished_at=Now()
            )
    except ClaimLost:
        raise
    except Interrupted:
        claim.update(state=Job.State.QUEUED, claim=None, attempts=F("attempts") - 1)
    except Postponed as wait:
        # It has got this far, so workers that stopped earlier were not its fault.
        claim.update(
            state=Job.State.QUEUED, claim=None, attempts=0, not_before=wait.until, step=wait.why
        )
    except Exception as error:
        if is_from_full_disk(error):
            cause = DISK_FULL
        elif isinstance(error, DATABASE_ERRORS):
            raise
        elif isinstance(error, Refusal):
            cause = str(error)
        else:
            # The frames without the message, which may quote a report or an identifier.
            frames = traceback.format_tb(error.__traceback__) + getattr(error, "forked_frames", [])
            claim.log("".join(frames) + type(error).__name__)
            cause = f"Unexpected {type(error).__name__}. The job's log shows where."
        claim.update(state=Job.State.FAILED, error=cause, finished_at=Now())
        cancel_orphans()
