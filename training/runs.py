"""Launching a run, and deleting one."""

import dataclasses
import shutil
from collections.abc import Iterable
from typing import NamedTuple

from django.apps import apps
from django.db import router, transaction
from django.db.models import ProtectedError, Q
from django.db.models.deletion import Collector

from accounts.audit import audit
from accounts.models import AuditEvent, Dataset, User
from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from curation.cohorts.members import freeze
from curation.cohorts.models import Cohort
from curation.models import LabelSet
from jobs.dispatch import create_job
from jobs.models import Job, Queue
from ml.errors import TrainingError
from ml.presets import preset_recipe
from ml.recipes import Recipe
from training.heat_maps import EXPLAIN
from training.launch_checks import check_labels, check_recipe
from training.models import Run
from training.new_exams import forget_upload, scoring_jobs

TRAIN = "train"
DELETED = "run deleted"


@dataclasses.dataclass(frozen=True)
class RunRequest:
    label_set: LabelSet
    by: User | None
    preset: str
    overrides: dict[str, str]  # as typed
    recipe: Recipe
    queue: str
    cohort: Cohort | None
    refit_of: Run | None = None


class Launch(NamedTuple):
    run: Run
    is_new: bool


def parse_overrides(lines: Iterable[str]) -> dict[str, str]:
    overrides = {}
    for line in filter(None, map(str.strip, lines)):
        key, equals, value = line.partition("=")
        if not equals:
            raise Refusal(f"Write a setting as key=value, not {line!r}.")
        overrides[key.strip()] = value.strip()
    return overrides


def create_run(
    label_set: LabelSet,
    by: User | None,
    preset: str,
    overrides: dict[str, str],
    queue: str = Queue.GPU,
    cohort: Cohort | None = None,
) -> Run:
    """With its job, which the caller sends or runs."""
    return start(checked_request(label_set, by, preset, overrides, queue, cohort)).run


def checked_request(
    label_set: LabelSet,
    by: User | None,
    preset: str,
    overrides: dict[str, str],
    queue: str,
    cohort: Cohort | None,
) -> RunRequest:
    try:
        recipe = preset_recipe(preset).with_settings(overrides)
    except TrainingError as error:
        raise Refusal(str(error)) from None
    request = RunRequest(label_set, by, preset, overrides, recipe, queue, cohort)
    check_request(request)
    return request


def check_request(request: RunRequest) -> None:
    """It may take seconds, so call it outside a transaction."""
    withheld = withheld_splits(request.by, request.label_set.dataset) if request.by else set()
    if request.cohort and withheld:
        raise Refusal(
            "You are a reader in an open study, and a cohort could tell you about its cases. "
            "Launch without one, or ask another admin."
        )
    check_labels(request.label_set, request.cohort, withheld)
    check_recipe(request.recipe, request.queue)


@transaction.atomic
def start(request: RunRequest) -> Launch:
    """The same person's identical run, while it waits or trains, stands for a new one."""
    label_set, by = request.label_set, request.by
    dataset = label_set.dataset
    # The lock makes two launches, or a launch and a deletion, take turns.
    if not LabelSet.objects.filter(pk=label_set.pk).select_for_update(no_key=True).first():
        raise Refusal(f"Label set {label_set.pk} has been deleted.")
    if request.cohort:
        freeze(request.cohort, by)
    same = {"preset": request.preset, "cohort": request.cohort, "refit_of": request.refit_of}
    under_way = label_set.runs.filter(
        job__created_by=by, job__queue=request.queue, job__state__in=Job.ACTIVE, **same
    )
    for run in under_way:
        if run.recipe == request.recipe:
            return Launch(run, is_new=False)
    job = create_job(TRAIN, dataset, by)
    job.queue = request.queue
    job.save(update_fields=["queue"])
    run = dataset.runs.create(
        label_set=label_set,
        job=job,
        overrides=request.overrides,
        recipe_settings=dataclasses.asdict(request.recipe),
        **same,
    )
    audit(by, dataset, "run launched", run=run.pk)
    return Launch(run, is_new=True)


def why_not_deletable(run: Run) -> str:
    """Empty if it can be deleted."""
    if run.job.is_active:
        return f"{run} has not ended. Cancel it first."
    # By name, since `review` is above this package. A study of any dataset may use the run.
    studies = apps.get_model("review", "Study").objects
    if studies.filter(Q(run=run) | Q(post_hoc_runs=run)).exists():
        return f"A reader study uses {run}, so it cannot be deleted."
    validations = apps.get_model("reports", "Validation").objects
    if validation := validations.filter(Q(model__run=run) | Q(other_model__run=run)).first():
        return f"{validation} tests {run}. Delete that validation first."
    try:
        Collector(router.db_for_write(Run)).collect([run])
    except ProtectedError:
        return f"An error review or a study uses {run}, so it cannot be deleted."
    return ""


@transaction.atomic
def delete_run(run: Run, by: User) -> None:
    """With its files, heat maps and scored uploads. Its training job stays, as a record."""
    # Its job is locked first, as a worker or a retry locks it.
    Job.objects.filter(pk=run.job_id).select_for_update(no_key=True).first()
    current = Run.objects.filter(pk=run.pk).select_for_update().first()
    if current is None:
        return
    if reason := why_not_deletable(current):
        raise Refusal(reason)
    for job in scoring_jobs(current):
        forget_upload(job)
        job.delete()
    run.dataset.jobs.filter(kind=EXPLAIN, params__run_id=run.pk).delete()
    folder = current.folder.path
    current.delete()
    audit(by, run.dataset, DELETED, run=run.pk)
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))


def was_deleted(dataset: Dataset, run_id: int) -> bool:
    if dataset.runs.filter(pk=run_id).exists():  # A restored site may use a number again.
        return False
    return AuditEvent.objects.filter(dataset=dataset, action=DELETED, details__run=run_id).exists()


def why_not_resume(job: Job) -> str:
    return "" if Run.objects.filter(job=job).exists() else "This job's run has been deleted."
