"""Scoring exams with a finished run."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.conf import settings

from accounts.models import Dataset
from common.refusal import Refusal
from corpus.models import Image
from jobs.claims import Watcher
from ml.events import Scoring
from ml.feature_cache import cache_of_model
from ml.manifest import Manifest
from ml.scores import Floats, Scores
from training.child import ml_events
from training.gpus import NO_GPU
from training.manifests import cache_root, fill_cache, scoring_manifest
from training.models import Run

# Fewer are not worth taking memory from a run that is training there.
FEWEST_FOR_A_GPU = 50


class Predictions(NamedTuple):
    probabilities: Floats  # exams x findings, calibrated
    heat: Floats | None  # exams x findings x views x height x width


def run_of_job(run_id: int) -> Run:
    run = Run.objects.filter(pk=run_id).first()
    if run is None:
        raise Refusal(f"Run {run_id} has been deleted.")
    return run


def scratch_prefix(dataset: Dataset) -> str:
    """It names the dataset, so that removing a patient finds what a killed job left."""
    return f"scoring-{dataset.pk}-"


@contextlib.contextmanager
def scratch_folder(dataset: Dataset) -> Iterator[Path]:
    prefix = scratch_prefix(dataset)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=settings.READROOM_HOME) as name:
        yield Path(name)


def score_images(
    run: Run, exams: Sequence[Mapping[str, Image]], progress: Watcher, heat: bool = False
) -> Predictions:
    """`exams` holds each one's images by view, a frontal among them."""
    if not run.is_finished:
        raise Refusal(f"{run} has not finished training.")
    manifest = scoring_manifest(run.finding_names, exams)
    paths = ((image.sha256, image.path) for images in exams for image in images.values())
    features = cache_of_model(cache_root(), run.folder.read_model())
    # A cache of its own, so that the shared one does not fill with shards of a few images.
    with scratch_folder(run.dataset) as scratch:
        manifest.save(scratch / "exams.npz")
        for share in fill_cache(scratch, run.recipe, manifest.images, paths, features):
            progress("Resizing images", share)
        arguments: list[str | Path] = ["predict", run.folder.path, "--cache", scratch]
        arguments += ["--exams", scratch / "exams.npz", "--out", scratch / "out.npz"]
        if heat:
            arguments.append("--heat")
        if features:
            arguments += ["--features", cache_root()]
        environment = NO_GPU if len(exams) < FEWEST_FOR_A_GPU else {}
        with contextlib.closing(ml_events(arguments, environment=environment)) as events:
            for event in events:
                progress("Scoring exams", event.share if isinstance(event, Scoring) else None)
        with np.load(scratch / "out.npz") as out:
            return Predictions(out["probabilities"], out.get("heat"))


def stored_predictions(run: Run, exam_id: int) -> dict[str, float]:
    """By finding's name. Empty unless the run scored this exam when it finished."""
    with np.load(run.folder.predictions) as stored:
        rows = np.flatnonzero(stored["exam_ids"] == exam_id)
        probabilities = stored["probabilities"][rows[0]].tolist() if len(rows) else []
    return dict(zip(run.finding_names, probabilities, strict=False))


class StoredScores:
    """What a run scored when it finished: its test and validation exams, and training ones."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.manifest = Manifest.load(run.folder.manifest)
        self.scores = Scores.load(run.folder.scores)
        rows = self.scores.rows
        self.exam_ids = self.manifest.exam_ids[rows]
        self.labels = self.manifest.labels[rows]
        self.splits = self.manifest.splits[rows].astype(str)
        self.probabilities = run.folder.read_model().calibration.apply(self.scores.marginals)
