"""Starting a fetch. It is an import without files, so it is listed, undone and erased as one."""

from django.db import transaction

from accounts.audit import audit
from accounts.models import Dataset, User
from catalog.fetching.configuration import configured_archive
from catalog.fetching.wanted import count_wanted
from common.refusal import Refusal
from corpus.models import Import
from curation.cohorts.models import Cohort
from jobs.dispatch import create_job
from jobs.models import Job

FETCH = "fetch-images"
NAME = "images from the archive"


class NothingToFetch(Refusal):
    pass


def start_fetch(
    dataset: Dataset, cohort: Cohort | None, by: User | None, keep_non_chest: bool = False
) -> Import:
    """The caller sends or runs its job. If the same fetch is under way, this is that one."""
    configured_archive()
    wanted = count_wanted(dataset, cohort)
    with transaction.atomic():
        Dataset.objects.select_for_update(no_key=True).get(pk=dataset.pk)
        if under_way := active_fetch(dataset, cohort):
            return under_way
        if not wanted:
            whose = f"the cohort {cohort}" if cohort else "this dataset"
            raise NothingToFetch(f"There is nothing to fetch: no exam of {whose} lacks images.")
        cohort_id = cohort.pk if cohort else None
        source = dataset.imports.create(
            name=f"{NAME}, for {cohort}" if cohort else NAME,
            paths=[],
            keeps_non_chest=keep_non_chest,
            job=create_job(FETCH, dataset, by, cohort_id=cohort_id),
        )
        audit(by, dataset, "fetch started", source=source.pk, cohort=cohort_id, exams=wanted)
    return source


def active_fetch(dataset: Dataset, cohort: Cohort | None) -> Import | None:
    active = dataset.imports.filter(job__kind=FETCH, job__state__in=Job.ACTIVE)
    for source in active.select_related("job"):
        if source.job and source.job.params["cohort_id"] == (cohort.pk if cohort else None):
            return source
    return None


def why_not_resumed(job: Job) -> str:
    if Import.objects.get(job=job).undo_job_id:
        return "This fetch has been undone. Start a new one."
    cohort_id = job.params["cohort_id"]
    if cohort_id and not job.dataset.cohorts.filter(pk=cohort_id).exists():
        return "The cohort that this fetch was for has been deleted."
    return ""
