"""Which exams go into each batch, and into the validation and test subsets."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ml.cache import Keys
from ml.manifest import Manifest, Rows
from ml.recipes import Recipe

# The subsets do not follow the run's seed, so that runs are scored on the same exams.
SUBSET_SEED = 2018
# Enough to calibrate on, and to search for wrong labels in, without scoring millions.
VALIDATION_SCORED = 20_000
TRAINING_SCORED = 20_000


def enriched_subset(labels: NDArray[np.int8], rows: Rows, sample: int, positives: int) -> Rows:
    """A random sample of `rows`, topped up until each finding has `positives` or has no more."""
    if not sample and not positives:
        return rows
    shuffled = np.random.default_rng(SUBSET_SEED).permutation(rows)
    present = labels[shuffled] == 1
    chosen = np.arange(len(rows)) < sample
    for finding in np.argsort(present.sum(axis=0), kind="stable"):
        short = positives - present[chosen, finding].sum()
        chosen[np.flatnonzero(present[:, finding] & ~chosen)[: max(short, 0)]] = True
    # A top-up alone finds nothing where no exam has a finding.
    return np.sort(shuffled[chosen]) if chosen.any() else rows


def validation_rows(manifest: Manifest, recipe: Recipe) -> Rows:
    rows = manifest.labelled("validation")
    return enriched_subset(
        manifest.labels, rows, recipe.validation_sample, recipe.validation_positives
    )


def held_out_rows(manifest: Manifest, recipe: Recipe) -> Rows:
    rows = manifest.labelled("test")
    return enriched_subset(manifest.labels, rows, recipe.test_sample, recipe.test_positives)


@dataclass
class ScoredRows:
    """The exams that a run scores when it finishes."""

    training: Rows
    validation: Rows  # unenriched
    test: Rows

    @classmethod
    def of(cls, manifest: Manifest, recipe: Recipe) -> "ScoredRows":
        return cls(
            training=_sample(manifest, "train", TRAINING_SCORED),
            validation=_sample(manifest, "validation", VALIDATION_SCORED),
            test=held_out_rows(manifest, recipe),
        )

    @property
    def all(self) -> Rows:
        return np.unique(np.concatenate([self.training, self.validation, self.test]))


def _sample(manifest: Manifest, split: str, size: int) -> Rows:
    return enriched_subset(manifest.labels, manifest.labelled(split), size, 0)


def images_in_use(manifest: Manifest, recipe: Recipe) -> Keys:
    """Of the exams that a run trains on, or scores when it finishes."""
    rows = np.union1d(manifest.labelled("train"), ScoredRows.of(manifest, recipe).all)
    return manifest.images[rows, : recipe.view_count]


class BatchPlan:
    """Training batches as a function of the epoch, so that a resumed run sees the same ones."""

    def __init__(self, manifest: Manifest, recipe: Recipe) -> None:
        self._recipe = recipe
        rows = manifest.labelled("train")
        abnormal = (manifest.labels[rows] == 1).any(axis=1)
        enriched = recipe.abnormal_share and abnormal.any() and not abnormal.all()
        self._queues = [rows[~abnormal], rows[abnormal]] if enriched else [rows]
        one_pass = math.ceil(len(rows) / recipe.batch_size)
        self.batches = recipe.epoch_batches or one_pass
        if recipe.one_pass_at_most:
            self.batches = min(self.batches, one_pass)
        self._taken = [np.zeros(len(self._queues), np.int64)]

    def epoch(self, number: int) -> Rows:
        """Batches x batch size."""
        while len(self._taken) <= number:
            earlier = self._queue_of_each_slot(len(self._taken) - 1)
            self._taken.append(self._taken[-1] + np.bincount(earlier, minlength=len(self._queues)))
        slots = self._queue_of_each_slot(number)
        rows = np.empty(len(slots), np.int64)
        for queue, start in enumerate(self._taken[number]):
            rows[slots == queue] = self._take(queue, int(start), int((slots == queue).sum()))
        return rows.reshape(self.batches, -1)

    def _queue_of_each_slot(self, epoch: int) -> Rows:
        share = self._recipe.abnormal_share if len(self._queues) == 2 else 0
        random = np.random.default_rng([self._recipe.seed, 0, epoch])
        return (random.random(self.batches * self._recipe.batch_size) < share).astype(np.int64)

    def _take(self, queue: int, start: int, count: int) -> Rows:
        """A stretch of the endless queue, which is shuffled anew for each pass."""
        rows = self._queues[queue]
        first, offset = divmod(start, len(rows))
        passes = [
            np.random.default_rng([self._recipe.seed, 1 + queue, number]).permutation(rows)
            for number in range(first, first + (offset + count) // len(rows) + 1)
        ]
        return np.concatenate(passes)[offset : offset + count]
