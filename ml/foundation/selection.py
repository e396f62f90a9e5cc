"""Folds of patients, and the figure by which cross-validation chooses."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from ml.manifest import Rows
from ml.sampling import enriched_subset
from ml.scores import Floats

JUDGED_EXAMS, JUDGED_POSITIVES = 8000, 200
ENOUGH_CASES = 10


def patient_folds(patients: NDArray[np.int64], count: int, seed: int) -> Rows:
    """Each exam's fold. All of a patient's exams are in one."""
    distinct, places = np.unique(patients, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(distinct))[places] % count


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
