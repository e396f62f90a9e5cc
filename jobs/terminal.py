"""Running a job in a command's own process, with progress on standard error."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

from tqdm import tqdm

from common.refusal import Refusal
from jobs.claims import Watcher, claim_job, due_jobs, ready_jobs
from jobs.dispatch import cancel, run_job
from jobs.models import Job
from jobs.recovery import sweep
from jobs.registry import KINDS
from jobs.runner import run_claimed


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Watcher]:
    layout = "{desc} {percentage:3.0f}%|{bar:20}| {elapsed}{postfix}"
    with tqdm(total=1.0, desc=title, bar_format=layout, mininterval=0.5, miniters=0) as bar:

        def show(step: str, share: float | None) -> None:
            bar.set_postfix_str(step, refresh=False)
            bar.update(0 if share is None else share - bar.n)

        yield show
        show("", 1.0)


def run_here(job: Job) -> dict[str, Any]:
    """The job's result. Raises Refusal with the cause if it did not finish."""
    with progress_bar(job.title) as watcher:
        try:
            _run_or_follow(job, watcher)
        except KeyboardInterrupt:
            with contextlib.suppress(Refusal):  # It has just ended.
                cancel(job, None)
            raise
        job.refresh_from_db()
        if job.state != Job.State.DONE:
            raise Refusal(job.error or f"Job {job.pk} did not finish here: it is {job.state}.")
    return job.result


def _run_or_follow(job: Job, watcher: Watcher) -> None:
    """A running site's worker may have the job already. If that worker stops, take over."""
    while True:
        if claim := claim_job(job.pk, watcher):
            run_claimed(claim)
        job.refresh_from_db()
        is_followed = job.state == Job.State.RUNNING and claim is None
        if not (is_followed or job.is_postponed or due_jobs().filter(pk=job.pk).exists()):
            return
        # There may be no worker to run the job that holds this one up.
        for other in ready_jobs().filter(dataset=job.dataset).exclude(pk=job.pk):
            if not is_followed and KINDS[other.kind].runs_alone:
                run_job(other.pk)
        watcher(job.step, job.progress)
        time.sleep(0.5)
        sweep()
