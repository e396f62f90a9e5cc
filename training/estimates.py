"""How long a run will take and how much disk it will need, from a sample of its exams."""

import math
import os
import shutil
import time
from dataclasses import dataclass

import numpy as np
from django.conf import settings

from common.bulk import Among
from corpus.images import VIEWS, first_images, load_image
from corpus.links import SPLITS
from corpus.models import Exam, Image, Split
from ml.cache import KEY, ImageCache
from ml.events import Checked
from ml.feature_cache import FeatureCache
from ml.recipes import Recipe
from ml.sampling import TRAINING_SCORED, VALIDATION_SCORED
from training.launch_checks import tried_encoder
from training.manifests import cache_root, chosen_rows
from training.runs import RunRequest

SAMPLED_EXAMS = 3000
DECODED_IMAGES = 3
STARTING_SECONDS = 10
FITTING_SECONDS_AN_EXAM = 0.002
PASSES_A_STEP = 3  # A backward pass costs about two forward ones.


@dataclass
class Estimate:
    exams: int  # that have a frontal image
    images: int
    images_to_prepare: int  # to encode for a run on features, and else to resize
    seconds: float | None  # None if the encoder's trial had not ended
    is_longest: bool  # an early stop may end it sooner
    disk_bytes: int | None
    free_bytes: int
    encoder: Checked | None

    @property
    def rough_time(self) -> str:
        seconds = self.seconds or 0
        for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
            if seconds >= 1.5 * length:
                return f"{round(seconds / length):,} {unit}"
        return f"{round(seconds, -1):.0f} seconds"

    @property
    def lacks_room(self) -> bool:
        return (self.disk_bytes or 0) > self.free_bytes


def estimate_run(request: RunRequest) -> Estimate:
    """Timed on this machine, which need not be the one that trains."""
    recipe = request.recipe
    files, rows = chosen_rows(request.label_set, request.cohort)
    sampled = np.random.default_rng(0).choice(rows, min(len(rows), SAMPLED_EXAMS), replace=False)
    scale = len(rows) / max(len(sampled), 1)
    found = first_images(Exam.objects.filter(Among("pk", files.exam_ids[sampled].tolist())))
    usable = [views for views in found.values() if Image.View.FRONTAL in views]
    images = [views[v] for views in usable for v in VIEWS[: recipe.view_count] if v in views]
    keys = np.array([image.sha256 for image in images], KEY)

    unencoded = FeatureCache(cache_root(), recipe).missing(keys) if recipe.uses_features else keys
    to_resize = scale * len(ImageCache(cache_root(), recipe.image_size).missing(unencoded))
    to_encode = scale * len(unencoded) if recipe.uses_features else 0
    estimate = Estimate(
        exams=round(scale * len(usable)),
        images=round(scale * len(images)),
        images_to_prepare=round(to_encode or to_resize),
        seconds=None,
        is_longest=bool(recipe.early_stop) and not recipe.uses_features,
        disk_bytes=None,
        free_bytes=shutil.disk_usage(settings.READROOM_HOME).free,
        encoder=tried_encoder(recipe, request.queue),
    )
    if not (encoder := estimate.encoder):
        return estimate

    if recipe.uses_features:
        working = to_encode * encoder.seconds_per_image + estimate.exams * FITTING_SECONDS_AN_EXAM
        copies = 1
    else:
        shares = np.bincount(files.splits[rows], minlength=len(SPLITS)) / max(len(rows), 1)
        by_split = dict(zip(SPLITS, shares * estimate.exams, strict=True))
        working = passes_of(recipe, by_split) * encoder.seconds_per_image
        # The checkpoint has Adam's two moments too. Then each kept best, and the model.
        copies = recipe.view_count * (3 + len(set(recipe.keep_best)) + 1)
    resizing = to_resize * _seconds_to_resize(images) if to_resize else 0
    estimate.seconds = STARTING_SECONDS + resizing + working
    estimate.disk_bytes = round(
        to_resize * recipe.image_size**2
        + to_encode * encoder.bytes_per_image
        + copies * 4 * encoder.parameters
    )
    return estimate


def passes_of(recipe: Recipe, exams: dict[str, float]) -> float:
    """The work of training end to end, as forward passes of one image. `exams` is by split."""
    training, validation, test = (exams[split] for split in Split.values)
    one_pass = math.ceil(training / recipe.batch_size)
    batches = recipe.epoch_batches or one_pass
    if recipe.one_pass_at_most:
        batches = min(batches, one_pass)
    an_epoch: float = PASSES_A_STEP * batches * recipe.batch_size
    an_epoch += min(validation, recipe.validation_sample or validation)
    at_the_end = min(training, TRAINING_SCORED) + min(validation, VALIDATION_SCORED)
    at_the_end += min(test, recipe.test_sample or test)
    return recipe.view_count * (recipe.epochs * an_epoch + at_the_end)


def _seconds_to_resize(images: list[Image]) -> float:
    seconds = []
    for image in images[:DECODED_IMAGES]:
        started = time.perf_counter()
        load_image(image).picture()
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds)) / min(16, os.cpu_count() or 1)
