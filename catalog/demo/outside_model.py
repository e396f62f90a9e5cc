"""A simulated vendor's model: its scores are what was drawn in the phantoms, with noise."""

import csv
import math
import random
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

from accounts.models import Dataset
from catalog.demo.corpus import PORTABLE, scanner_of, true_findings
from jobs.models import Job
from jobs.terminal import run_here
from validation.reports.evaluating import EVALUATE
from validation.reports.label_references import LABEL_SET
from validation.reports.validations import create_validation
from validation.scores.choices import EVERY_COLUMN, Choices
from validation.scores.importing import create_import, start_import

# How far apart its scores lie with and without the finding, in standard deviations.
SEPARATIONS = {"cardiomegaly": 2.9, "pleural effusion": 2.5, "consolidation": 1.7}
PORTABLE_SHARE_OF_SEPARATION = 0.35
PRIOR_LOG_ODDS = -1.7
FAILURE_RATE = 0.015
CHOICES = Choices(
    name="Example vendor",
    version="1.0",
    is_simulated=True,
    thresholds={EVERY_COLUMN: 0.3},
    notes="No model looked at an image. The scores come from what was drawn in each phantom, with "
    "noise. They are made worse on the portable scanner and left out for a few exams, so that a "
    "validation has something to find.",
)


def add_validated_model(dataset: Dataset) -> None:
    # By its job, so that a validation which someone has deleted does not come back.
    if dataset.jobs.filter(kind=EVALUATE, state=Job.State.DONE).exists():
        return
    exam_ids = dataset.exams.order_by("pk").values_list("source_id", flat=True)
    table = write_scores(exam_ids, settings.READROOM_HOME / "synthetic" / "vendor-scores.csv")
    imported = run_here(start_import(create_import(dataset, table), None, CHOICES))
    model = dataset.models.get(pk=imported["model_id"])
    run_here(create_validation(model, None, LABEL_SET, dataset.label_sets.latest("pk").pk).job)


def write_scores(exam_ids: Iterable[str], path: Path) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["exam_id", *SEPARATIONS])
        writer.writeheader()
        writer.writerows({"exam_id": exam_id, **scores_of(exam_id)} for exam_id in exam_ids)
    return path


def scores_of(exam_id: str) -> dict[str, float]:
    """By finding, and empty where the model failed."""
    generator = random.Random(f"scores {exam_id}")
    if generator.random() < FAILURE_RATE:
        return {}
    drawn = true_findings(exam_id)
    share = PORTABLE_SHARE_OF_SEPARATION if scanner_of(exam_id) == PORTABLE else 1
    scores = {}
    for name, separation in SEPARATIONS.items():
        evidence = generator.gauss(share * separation * (0.5 if name in drawn else -0.5), 1)
        scores[name] = round(1 / (1 + math.exp(-PRIOR_LOG_ODDS - separation * evidence)), 4)
    return scores
