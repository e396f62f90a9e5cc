"""Refusing at launch what would fail once a worker had started on it."""

import contextlib
import os
import shutil
import socket
import tempfile
import time
from collections.abc import Collection
from pathlib import Path

import numpy as np
from more_itertools import chunked

from common.refusal import Refusal
from corpus.links import places_in
from corpus.models import Image
from curation.labels.label_files import LabelFiles
from curation.models import LabelSet
from jobs.models import Worker, live_workers
from ml.manifest import MASKED
from ml.recipes import Recipe
from ml.run_folder import RunFolder
from training.blinding import SHAPING_SPLITS
from training.child import ml_events

MOST_EXAMS_IN_AN_EPOCH = 10**8  # An epoch's batches are planned in memory.
LONGEST_CHECK_SECONDS = 55  # A proxy gives up on a request after a minute.


def check_labels(label_set: LabelSet, withheld: Collection[str]) -> None:
    """A withheld split is not looked at, since the answer would tell of it."""
    for split in SHAPING_SPLITS:
        if split not in withheld:
            _check_split(label_set, split)


def _check_split(label_set: LabelSet, split: str) -> None:
    files = LabelFiles.load(label_set.folder)
    included = files.included
    frontals = Image.objects.filter(
        exam__dataset=label_set.dataset, exam__patient__split=split, view=Image.View.FRONTAL
    )
    has_frontals = False
    for exam_ids in chunked(frontals.order_by().values_list("exam", flat=True).iterator(), 2000):
        has_frontals = True
        rows, _ = places_in(files.exam_ids, np.array(exam_ids))
        if (files.labels[rows[included[rows]]] != MASKED).any():
            return
    if not has_frontals:
        raise Refusal(f"This dataset has no frontal image to train on in the {split} split.")
    raise Refusal(
        f"Label set {label_set.pk} has no exam in the {split} split with a frontal image. "
        "Tag more, or build a set that trusts suggestions."
    )


def check_recipe(recipe: Recipe, queue: str) -> None:
    """It may take seconds, so call it outside a transaction."""
    planned = recipe.epoch_batches * recipe.batch_size
    if planned > MOST_EXAMS_IN_AN_EPOCH and not recipe.one_pass_at_most:
        raise Refusal(
            f"epoch_batches times batch_size may be at most {MOST_EXAMS_IN_AN_EPOCH:,}. "
            "Use more epochs of fewer batches."
        )
    gpus = min((len(worker.gpus) for worker in live_workers().filter(queue=queue)), default=0)
    if recipe.batch_size < 2 * gpus:
        raise Refusal(f"The worker has {gpus} GPUs, so batch_size must be at least {2 * gpus}.")

    # Another machine may have files, a compiler and a network that this one lacks.
    elsewhere = Worker.objects.filter(queue=queue).exclude(host=socket.gethostname())
    trains_here = not elsewhere.exists()
    if recipe.compile and trains_here and not _has_compiler():
        raise Refusal("compile needs a C++ compiler, and this machine has none.")
    if recipe.encoder != "densenet":
        _try_encoder(recipe, with_weights=trains_here)


def _has_compiler() -> bool:
    return any(shutil.which(name) for name in (os.environ.get("CXX") or "g++", "clang++"))


def _try_encoder(recipe: Recipe, with_weights: bool) -> None:
    """In a child process, which keeps torch out of this one."""
    deadline = time.monotonic() + LONGEST_CHECK_SECONDS
    with tempfile.TemporaryDirectory() as name:
        folder = RunFolder(Path(name))
        folder.write_recipe(recipe)
        arguments: list[str | Path] = ["check", folder.path]
        if with_weights:
            arguments.append("--weights")
        with contextlib.closing(ml_events(arguments)) as events:
            for _ in events:
                if time.monotonic() > deadline:
                    return  # It has found no fault so far, and may be downloading large weights.
