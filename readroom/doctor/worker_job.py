"""The machine's checks as a job, so that a page can ask the worker that trains."""

import socket

from django.db import transaction

from accounts.models import Dataset, User
from common.refusal import Refusal
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish
from jobs.results import JobResult
from readroom.doctor.checks import machine_checks
from readroom.doctor.outcomes import Check

CHECK_WORKER = "check-worker"


class CheckedWorker(JobResult):
    host: str
    checks: list[Check]


def latest_check() -> Job | None:
    return Job.objects.filter(kind=CHECK_WORKER).first()


@transaction.atomic
def request_check(by: User | None) -> Job:
    """One that is under way will do. Every job has a dataset, so this takes the oldest."""
    dataset = Dataset.objects.order_by("pk").select_for_update(no_key=True).first()
    if dataset is None:
        raise Refusal("Create a dataset first, or run `readroom doctor` on the worker's machine.")
    latest = latest_check()
    return latest if latest and latest.is_active else send(create_job(CHECK_WORKER, dataset, by))


def check_worker(claim: Claim) -> Publish:
    checks = []
    claim.progress("Starting")
    for check in machine_checks():
        checks.append(check)
        claim.progress(f"Checked: {check.name}")
    return lambda: CheckedWorker(host=socket.gethostname(), checks=checks)
