"""Filling a site for `readroom demo`. Each step is skipped if an earlier start got through it."""

from collections.abc import Callable, Iterator
from pathlib import Path

from django.conf import settings
from django.db import transaction

from accounts.members import add_member
from accounts.models import Dataset, Role, User
from catalog.datasets import found_or_created, ontology_for
from catalog.demo import simulation
from catalog.demo.corpus import SYNTHETIC_EXAMS, write_corpus
from catalog.demo.labelling import add_label_check, add_tagged_labels
from catalog.demo.outside_model import add_validated_model
from catalog.importing import create_import, start_import
from common.refusal import Refusal
from corpus.formats.records import ReadOptions
from corpus.models import Image
from curation.labels.label_sets import label_job
from curation.models import LabelSet
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.terminal import run_here
from review import studies
from review.models import Study
from training.runs import create_run

READER_SEATS = ("demo-reader-1", "demo-reader-2", "demo-reader-3")


def fill_demo(data: Path | None, warn: Callable[[str], None]) -> Dataset:
    name = data.stem if data else "Synthetic demo"
    dataset = found_or_created(name, ontology_for([data] if data else []), synthetic=not data)
    if not dataset.imports.filter(job__state=Job.State.DONE).exists():
        path = data or write_corpus(settings.READROOM_HOME / "synthetic", SYNTHETIC_EXAMS)
        for job in start_import(create_import(dataset, [path], ReadOptions()), None):
            run_here(job)
    if not dataset.label_sets.exists():
        if dataset.is_synthetic:
            add_tagged_labels(dataset)
        else:
            run_here(label_job(dataset, None, trust=LabelSet.Trust.SUGGESTIONS))
    for step in _steps_for(dataset):
        try:
            step(dataset)
        except Refusal as cause:  # A few exams may leave a split empty.
            warn(f"The demo leaves out a step. {cause}")
    return dataset


def waiting_readers(dataset: Dataset) -> list[User]:
    seats = User.objects.filter(username__in=READER_SEATS, memberships__dataset=dataset).distinct()
    return [user for user in seats.order_by("username") if not user.has_usable_password()]


def _steps_for(dataset: Dataset) -> Iterator[Callable[[Dataset], None]]:
    """No one is simulated on real data."""
    if dataset.is_synthetic:
        yield from (add_label_check, add_validated_model)
    if Image.objects.filter(exam__dataset=dataset).exists() and not dataset.runs.exists():
        yield _open_study_for_people
        if dataset.is_synthetic:
            yield simulation.add_aided_study
        yield _launch_training


def _open_study_for_people(dataset: Dataset) -> None:
    """It has no model, since none is trained yet. One can be compared after it closes."""
    study = dataset.studies.order_by("pk").first() or Study(
        dataset=dataset, title="Cardiomegaly", positives=10, randoms=20
    )
    if study.state != Study.State.DRAFT:
        return
    study.instructions = "Say whether the heart is enlarged, from the images alone."
    studies.save_draft(study, None, list(dataset.findings.filter(key="cardiomegaly")))
    simulation.run_waiting_jobs(dataset)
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
