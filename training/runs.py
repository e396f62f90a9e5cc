"""Launching a run, and deleting one."""

import dataclasses
import shutil
from collections.abc import Iterable
from typing import NamedTuple

from django.apps import apps
from django.db import transaction
from django.db.models import Q

from accounts.audit import audit
from accounts.models import AuditEvent, Dataset, User
from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from curation.models import LabelSet
from jobs.dispatch import create_job
from jobs.models import Job, Queue
from ml.errors import TrainingError
from ml.presets import preset_recipe
from training.heat_maps import EXPLAIN
from training.launch_checks import check_labels, check_recipe
from training.models import Run
from training.new_exams import forget_upload, scoring_jobs

TRAIN = "train"
DELETED = "run deleted"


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
) -> Run:
    """With its job, which the caller sends or runs."""
    return launch(label_set, by, preset, overrides, queue).run


def launch(
    label_set: LabelSet, by: User | None, preset: str, overrides: dict[str, str], queue: str
) -> Launch:
    """The same person's identical run, while it waits or trains, stands for a new one."""
    dataset = label_set.dataset
    try:
        recipe = preset_recipe(preset).with_settings(overrides)
    except TrainingError as error:
        raise Refusal(str(error)) from None
    check_labels(label_set, withheld_splits(by, dataset) if by else ())
    check_recipe(recipe, queue)

    with transaction.atomic():
        # The lock makes two launches, or a launch and a deletion, take turns.
        if not LabelSet.objects.filter(pk=label_set.pk).select_for_update(no_key=True).first():
            raise Refusal(f"Label set {label_set.pk} has been deleted.")
        under_way = label_set.runs.filter(
            preset=preset, job__created_by=by, job__queue=queue, job__state__in=Job.ACTIVE
        )
        for run in under_way:
            if run.recipe == recipe:
                return Launch(run, is_new=False)
        job = create_job(TRAIN, dataset, by)
        job.queue = queue
        job.save(update_fields=["queue"])
        run = dataset.runs.create(
            label_set=label_set,
            job=job,
            preset=preset,
            overrides=overrides,
            recipe_settings=dataclasses.asdict(recipe),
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
