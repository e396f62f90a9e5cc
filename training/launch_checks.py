"""Refusing at launch what would fail once a worker had started on it."""

import dataclasses
import hashlib
import os
import shutil
import socket
from collections.abc import Collection

from django.core.cache import cache
from more_itertools import sliced

from common.bulk import Among
from common.refusal import Refusal
from corpus.links import SPLITS
from corpus.models import Image
from curation.cohorts.models import Cohort
from curation.models import LabelSet
from jobs.models import Job, Queue, Worker, live_workers
from ml.events import Checked
from ml.feature_cache import FeatureCache
from ml.manifest import MASKED
from ml.recipes import Recipe
from training.blinding import SHAPING_SPLITS
from training.encoder_trials import try_encoder
from training.gpus import NO_GPU
from training.manifests import cache_root, chosen_rows

MOST_EXAMS_IN_AN_EPOCH = 10**8  # An epoch's batches are planned in memory.
LONGEST_CHECK_SECONDS = 50  # A proxy gives up on a request after a minute.
REMEMBERED_SECONDS = 600  # So that Launch after Estimate does not try the encoder again.


def check_labels(label_set: LabelSet, cohort: Cohort | None, withheld: Collection[str]) -> None:
    """A withheld split is not looked at, since the answer would tell of it."""
    files, rows = chosen_rows(label_set, cohort)
    for split in SHAPING_SPLITS:
        if split in withheld:
            continue
        frontals = Image.objects.filter(view=Image.View.FRONTAL)
        for some in sliced(rows[files.splits[rows] == SPLITS.index(split)], 2000):
            labelled = files.exam_ids[some][(files.labels[some] != MASKED).any(axis=1)]
            if frontals.filter(Among("exam_id", labelled.tolist())).exists():
                break
        else:
            raise Refusal(_why_empty(label_set, cohort, split))


def _why_empty(label_set: LabelSet, cohort: Cohort | None, split: str) -> str:
    frontals = Image.objects.filter(
        exam__dataset=label_set.dataset, exam__patient__split=split, view=Image.View.FRONTAL
    )
    if not frontals.exists():
        return f"This dataset has no frontal image to train on in the {split} split."
    if cohort:
        return (
            f"The cohort {cohort} has no exam in the {split} split with a frontal image and labels "
            f"in set {label_set.pk}. A run needs training and validation exams, so choose a cohort "
            "that has both."
        )
    return (
        f"Label set {label_set.pk} has no exam in the {split} split with a frontal image. "
        "Tag more, or build a set that trusts suggestions."
    )


def check_recipe(recipe: Recipe, queue: str) -> None:
    if recipe.uses_features:
        # Cached features show that the encoder works, and a refit should start at once.
        if not FeatureCache(cache_root(), recipe).count:
            tried_encoder(recipe, queue)
        return
    planned = recipe.epoch_batches * recipe.batch_size
    if planned > MOST_EXAMS_IN_AN_EPOCH and not recipe.one_pass_at_most:
        raise Refusal(
            f"epoch_batches times batch_size may be at most {MOST_EXAMS_IN_AN_EPOCH:,}. "
            "Use more epochs of fewer batches."
        )
    gpus = max((len(worker.gpus) for worker in live_workers().filter(queue=queue)), default=0)
    if queue == Queue.GPU and recipe.batch_size < 2 * gpus:
        raise Refusal(f"The worker has {gpus} GPUs, so batch_size must be at least {2 * gpus}.")
    if recipe.compile and trains_here(queue) and not _has_compiler():
        raise Refusal("compile needs a C++ compiler, and this machine has none.")
    if recipe.encoder != "densenet":
        tried_encoder(recipe, queue)


def trains_here(queue: str) -> bool:
    """Another machine may have files, a compiler and a network that this one lacks."""
    return not Worker.objects.filter(queue=queue).exclude(host=socket.gethostname()).exists()


def _has_compiler() -> bool:
    return any(shutil.which(name) for name in (os.environ.get("CXX") or "g++", "clang++"))


def tried_encoder(recipe: Recipe, queue: str) -> Checked | None:
    """Raises Refusal for one that would fail. None if its trial had not ended in time."""
    with_weights = trains_here(queue)
    # A trial must not take memory from a run that is training.
    is_busy = Job.objects.filter(queue=Queue.GPU, state=Job.State.RUNNING).exists()
    environment = NO_GPU if is_busy or queue != Queue.GPU else {}
    asked = repr((dataclasses.astuple(recipe), with_weights, environment))
    key = f"encoder-{hashlib.sha256(asked.encode()).hexdigest()}"
    checked = cache.get(key) or try_encoder(
        recipe, with_weights, LONGEST_CHECK_SECONDS, environment
    )
    if checked:
        cache.add(key, checked, REMEMBERED_SECONDS)
    return checked
