"""Filling a site for `readroom demo`. Each step is skipped if an earlier start got through it."""

from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.db import transaction

from accounts.members import add_member
from accounts.models import Dataset, Role, User
from catalog.datasets import found_or_created, ontology_for
from catalog.demo import simulation
from catalog.demo.corpus import write_corpus
from catalog.demo.outside_model import add_validated_model
from catalog.importing import create_import, start_import
from common.refusal import Refusal
from corpus.formats.records import ReadOptions
from corpus.models import Image
from curation.labels.label_sets import label_job
from curation.models import LabelSet
from jobs.claims import ready_jobs
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.terminal import run_here
from review import studies
from review.models import Study
from training.runs import create_run

SYNTHETIC_EXAMS = 700
READER_SEATS = ("demo-reader-1", "demo-reader-2", "demo-reader-3")


def fill_demo(data: Path | None, warn: Callable[[str], None]) -> Dataset:
    name = data.stem if data else "Synthetic demo"
    dataset = found_or_created(name, ontology_for([data] if data else []), synthetic=not data)
    if not dataset.imports.filter(job__state=Job.State.DONE).exists():
        path = data or write_corpus(settings.READROOM_HOME / "synthetic", SYNTHETIC_EXAMS)
        for job in start_import(create_import(dataset, [path], ReadOptions()), None):
            run_here(job)
    if not dataset.label_sets.exists():
        run_here(label_job(dataset, None, trust=LabelSet.Trust.SUGGESTIONS))
    steps: list[Callable[[Dataset], None]] = [add_validated_model] if dataset.is_synthetic else []
    if Image.objects.filter(exam__dataset=dataset).exists() and not dataset.runs.exists():
        steps += [_open_study_for_people, _launch_training]
    for step in steps:
        try:
            step(dataset)
        except Refusal as cause:  # A few exams may leave a split empty.
            warn(f"The demo leaves out a step. {cause}")
    return dataset


def waiting_readers(dataset: Dataset) -> list[User]:
    seats = User.objects.filter(username__in=READER_SEATS, memberships__dataset=dataset).distinct()
    return [user for user in seats.order_by("username") if not user.has_usable_password()]


def _open_study_for_people(dataset: Dataset) -> None:
    """It has no model, since none is trained yet. One can be compared after it closes."""
    study = dataset.studies.first() or Study(
        dataset=dataset, title="Cardiomegaly", positives=10, randoms=20
    )
    if study.state != Study.State.DRAFT:
        return
    study.instructions = "Say whether the heart is enlarged, from the images alone."
    studies.save_draft(study, None, list(dataset.findings.filter(key="cardiomegaly")))
    while job := ready_jobs().filter(dataset=dataset).last():
        run_here(job)
    with transaction.atomic():
        for name in READER_SEATS:
            studies.assign(study, None, add_member(dataset, name, [Role.READER], None))
        studies.open_study(study, None)


@transaction.atomic
def _launch_training(dataset: Dataset) -> None:
    run = create_run(dataset.label_sets.latest("pk"), None, "quick", {})
    send(run.job)
    if dataset.is_synthetic:
        create_job(simulation.DRAFT, dataset, None, after=run.job, run_id=run.pk)
