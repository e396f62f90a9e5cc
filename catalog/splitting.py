"""Asking for reports to be split again. The job is in `corpus.resplitting`."""

from django.db import transaction

from accounts.audit import audit
from accounts.models import Dataset, User
from curation.refresh_requests import REFRESH
from jobs.dispatch import create_job
from jobs.models import Job

SPLIT_AGAIN = "split-reports-again"


@transaction.atomic
def splitting_job(dataset: Dataset, by: User | None) -> Job:
    """The one that is under way, or else a new one. The caller sends or runs it."""
    Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)
    if active := dataset.jobs.filter(kind=SPLIT_AGAIN, state__in=Job.ACTIVE).first():
        return active
    job = create_job(SPLIT_AGAIN, dataset, by)
    create_job(REFRESH, dataset, by, after=job)
    audit(by, dataset, "reports split again", job=job.pk)
    return job
