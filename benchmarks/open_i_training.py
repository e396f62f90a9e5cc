"""Training on Open-i with labels from suggestions, judged against the MeSH-derived reference."""

from benchmarks.scratch import real_data  # isort: skip
import csv
import os
import time
from dataclasses import dataclass

import numpy as np

from benchmarks.paired import interval, mean_auc, patient_resamples
from corpus.images import first_images
from corpus.models import Exam
from ml.roc import auc
from tests.database.building import command
from training.models import Run
from training.scoring import score_images

LEAST_POSITIVES = 5


def cpu_seconds():
    """Of this process and of its children that have ended."""
    return sum(os.times()[:4])


@dataclass
class Trained:
    run: Run
    seconds: float
    cpu_seconds: float
    scores: dict[str, np.ndarray]  # by split: its exams x the judged findings


class OpenI:
    """The judged findings are those with enough positives in the test split."""

    def __init__(self):
        command("ingest", real_data() / "open-i", "--dataset", "open-i")
        command("labels", "--dataset", "open-i", "--trust", "suggestions")
        with (real_data() / "reference" / "open-i-findings.csv").open(newline="") as file:
            by_name = {row.pop("exam_id"): row for row in csv.DictReader(file)}
        # Also those that the label set leaves out, which are not the easy ones.
        exams = Exam.objects.filter(source_id__in=by_name).order_by("pk")
        self.images = {pk: own for pk, own in first_images(exams).items() if "frontal" in own}
        self.reference = {pk: by_name[name] for pk, name in exams.values_list("pk", "source_id")}
        self.exams = {"validation": [], "test": []}
        for pk, split in exams.values_list("pk", "patient__split"):
            if split in self.exams and pk in self.images:
                self.exams[split].append(pk)
        self.findings = list(next(iter(by_name.values())))
        enough = self.truth(self.exams["test"]).sum(axis=0) >= LEAST_POSITIVES
        self.findings = [name for name, kept in zip(self.findings, enough, strict=True) if kept]

    def truth(self, exams):
        return np.array(
            [[self.reference[pk][name] == "1" for name in self.findings] for pk in exams]
        )

    def columns(self, run):
        return [run.finding_names.index(name) for name in self.findings]

    def train(self, preset, *settings):
        started, used = time.monotonic(), cpu_seconds()
        options = [f"--set={setting}" for setting in settings]
        result = command("train", "--dataset", "open-i", "--preset", preset, *options)
        seconds, used = time.monotonic() - started, cpu_seconds() - used
        run = Run.objects.get(pk=result["run"])
        images = [self.images[pk] for own in self.exams.values() for pk in own]
        scores = score_images(run, images, lambda *_: None).probabilities[:, self.columns(run)]
        parts = np.split(scores, [len(self.exams["validation"])])
        return Trained(run, seconds, used, dict(zip(self.exams, parts, strict=True)))

    def mean_aucs(self, scores, exams):
        """Of these exams, then of their resamples. Open-i has one exam for each patient."""
        return mean_auc(scores, self.truth(exams), patient_resamples(exams))

    def describe(self, trained):
        truth = self.truth(self.exams["test"])
        for name, scores, own in zip(self.findings, trained.scores["test"].T, truth.T, strict=True):
            print(f"{name:<28}{own.sum():>4} positives, test AUC {auc(scores, own):.3f}")
        for split, exams in self.exams.items():
            mean = interval(self.mean_aucs(trained.scores[split], exams))
            print(f"Mean AUC {mean} on {len(exams)} {split} exams")
        print(f"`train` took {trained.seconds:.0f} s, and {trained.cpu_seconds:.0f} s of CPU time")
