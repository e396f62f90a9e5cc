"""What depends on an import, worked out from the label sets, runs and so on that exist now."""

import datetime
from typing import NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef

from accounts.models import Dataset
from common.bulk import integer_columns
from corpus.models import Import, LoggedDelivery
from curation.labels.label_files import LabelFiles
from curation.models import LabelSet
from jobs.models import Job
from review.studies import DRAW


class Dependant(NamedTuple):
    """Something that was made from the exams which the dataset held at one moment."""

    made_at: datetime.datetime
    name: str
    ready_labels: LabelSet | None = None  # if it came as a table, with an import of its own


def used_by(dataset: Dataset, undoing: bool = False) -> dict[int, str]:
    """By import, the first thing that keeps its exams in their splits.

    An import's own table of labels does not, so that its patients can still become known. It does
    during an undo, which must not move exams under a label set that stays.
    """
    dependants = dependants_in(dataset)
    if not dependants:
        return {}
    found = {}
    for source in dataset.imports.filter(undo_job=None).exclude(job=None).select_related("job"):
        for dependant in _made_since(source, dependants):
            if undoing or not _came_with(source, dependant):
                found[source.pk] = dependant.name
                break
    return found


def blockers_of(source: Import, dependants: list[Dependant] | None = None) -> list[str]:
    """What would lose exams, reports or images if the import were undone. Oldest first.

    For a list of imports, pass their dataset's `dependants`, so that they are found once.
    """
    if source.state == "undone":
        return []
    if dependants is None:
        dependants = dependants_in(source.dataset)
    return [
        dependant.name
        for dependant in _made_since(source, dependants)
        if dependant.ready_labels is None
        or (not _came_with(source, dependant) and _would_lose_exams(dependant.ready_labels, source))
    ]


def dependants_in(dataset: Dataset) -> list[Dependant]:
    found = [
        Dependant(each.created_at, f"label set {each.pk}", each if each.is_ready else None)
        for each in dataset.label_sets.defer("findings", "inputs", "counts")
    ]
    # A run looks for its images when it starts.
    for pk, created, started in dataset.runs.values_list(
        "pk", "job__created_at", "job__started_at"
    ):
        found.append(Dependant(started or created, f"run {pk}"))
    draws = dataset.jobs.filter(kind=DRAW, state=Job.State.DONE).order_by("pk")
    drawn_at = {job.params["study_id"]: job.finished_at or job.created_at for job in draws}
    for pk in dataset.studies.filter(pk__in=drawn_at).values_list("pk", flat=True):
        found.append(Dependant(drawn_at[pk], f"study {pk}"))
    for check in dataset.label_checks.select_related("job"):
        sampled_at = check.job.finished_at if check.job else None
        found.append(Dependant(sampled_at or check.created_at, f"label check {check.pk}"))
    for pk, created in dataset.models.filter(run=None).values_list("pk", "created_at"):
        found.append(Dependant(created, f"model {pk}"))
    for pk, created in dataset.validations.values_list("pk", "created_at"):
        found.append(Dependant(created, f"validation {pk}"))
    for pk, created in dataset.uploaded_references.values_list("pk", "created_at"):
        found.append(Dependant(created, f"uploaded reference {pk}"))
    # Until it freezes, a cohort can be selected again. It holds on to its label set even then.
    for cohort in dataset.cohorts.exclude(frozen_at=None, label_set=None).select_related("job"):
        found.append(Dependant(cohort.frozen_at or cohort.job.created_at, f"cohort {cohort.pk}"))
    return sorted(found, key=lambda dependant: dependant.made_at)


def _made_since(source: Import, dependants: list[Dependant]) -> list[Dependant]:
    job = source.job
    return [each for each in dependants if job and each.made_at >= job.created_at]


def _came_with(source: Import, dependant: Dependant) -> bool:
    return dependant.ready_labels is not None and dependant.ready_labels.job_id == source.job_id


def _would_lose_exams(label_set: LabelSet, source: Import) -> bool:
    """Only if 0.1.0 made it: a later table's rows are deliveries, which keep their exams."""
    others = LoggedDelivery.objects.filter(exam=OuterRef("pk")).exclude(source=source)
    [only_its_own] = integer_columns(source.exams.filter(~Exists(others)).values_list("pk"))
    files = LabelFiles.load(label_set.folder)
    return bool(np.isin(files.exam_ids[files.included], only_its_own).any())
