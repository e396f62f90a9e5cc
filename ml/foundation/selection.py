"""Folds of patients, and the figure by which cross-validation chooses."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import special
from scipy.stats import rankdata

from ml.manifest import Rows
from ml.sampling import enriched_subset
from ml.scores import Floats

JUDGED_EXAMS, JUDGED_POSITIVES = 8000, 200
ENOUGH_CASES = 10
TELLING_GAIN = 0.001  # in mean AUC


def patient_folds(patients: NDArray[np.int64], count: int, seed: int) -> Rows:
    """Each exam's fold. It follows from the patient alone, so new exams move no one."""
    digests = (hashlib.sha256(f"{seed} {each}".encode()).digest() for each in patients.tolist())
    return np.array([int.from_bytes(digest[:8]) % count for digest in digests], np.int64)


def blend_of_best(choices: Sequence[float], merits: Sequence[float]) -> float:
    """Near the best choice, and between choices that are about as good.

    Taking the very best would let one changed label move every finding's scores.
    """
    return float(special.softmax(np.array(merits) / TELLING_GAIN) @ np.array(choices))


class Judge:
    """The mean AUC, on a sample of the exams, of the findings that have enough cases to tell."""

    def __init__(self, labels: NDArray[np.int8]) -> None:
        self.rows = enriched_subset(labels, np.arange(len(labels)), JUDGED_EXAMS, JUDGED_POSITIVES)
        judged = labels[self.rows]
        cases = np.minimum((judged == 1).sum(axis=0), (judged == 0).sum(axis=0))
        self._columns = np.flatnonzero(cases >= np.clip(cases.max(), 1, ENOUGH_CASES))
        self._labels = judged[:, self._columns]

    def merit(self, scores: Floats) -> float:
        """`scores` has a row for each of `rows`."""
        if not len(self._columns):
            return 0.5
        present = self._labels == 1
        positives, negatives = present.sum(axis=0), (self._labels == 0).sum(axis=0)
        # Masked labels rank last, where they are above no one.
        ranks = rankdata(np.where(self._labels < 0, np.inf, scores[:, self._columns]), axis=0)
        wins = (ranks * present).sum(axis=0) - positives * (positives + 1) / 2
        return float(np.mean(wins / (positives * negatives)))
