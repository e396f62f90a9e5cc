"""Training on Open-i with labels from suggestions, judged against the MeSH-derived reference."""

from benchmarks.scratch import real_data  # isort: skip
import csv
import time

import numpy as np

from corpus.images import first_images
from ml.roc import auc
from tests.database.building import command
from training.models import Run
from training.scoring import score_images

LEAST_POSITIVES = 5


class OpenI:
    def __init__(self):
        command("ingest", real_data() / "open-i", "--dataset", "open-i")
        command("labels", "--dataset", "open-i", "--trust", "suggestions")
        with (real_data() / "reference" / "open-i-findings.csv").open(newline="") as file:
            self.reference = {row.pop("exam_id"): row for row in csv.DictReader(file)}

    def train(self, preset, *settings):
        """The run, its seconds, and its truth and scores on every test exam of the reference."""
        started = time.monotonic()
        options = [f"--set={setting}" for setting in settings]
        result = command("train", "--dataset", "open-i", "--preset", preset, *options)
        seconds, run = time.monotonic() - started, Run.objects.get(pk=result["run"])
        # Also those that the label set leaves out, which are not the easy ones.
        exams = run.dataset.exams.filter(patient__split="test", source_id__in=self.reference)
        names = dict(exams.values_list("pk", "source_id"))
        images = {pk: own for pk, own in first_images(exams).items() if "frontal" in own}
        scores = score_images(run, list(images.values()), lambda *_: None).probabilities
        rows = [self.reference[names[pk]] for pk in images]
        truth = {name: np.array([row[name] == "1" for row in rows]) for name in rows[0]}
        findings = {
            name: (scores[:, run.finding_names.index(name)], own)
            for name, own in truth.items()
            if own.sum() >= LEAST_POSITIVES
        }
        return run, seconds, findings


def mean_auc(findings, rows=slice(None)):
    areas = (auc(scores[rows], truth[rows]) for scores, truth in findings.values())
    return np.mean([area for area in areas if area is not None])
