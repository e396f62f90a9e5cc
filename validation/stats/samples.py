"""The exams on which one finding is judged."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Places = NDArray[np.integer]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Sample:
    """Exams that have a score and a truth, by rising score. Make one with `sample_of`."""

    rows: Places  # where each stood in the arrays that were given
    scores: NDArray[np.floating]
    truth: Mask
    patients: Places  # numbered anew, all below the number of exams
    weights: Numbers  # how many exams each stands for
    heaviest: float  # the most that an exam outside the sample could stand for

    def __len__(self) -> int:
        return len(self.rows)

    def at(self, places: Places | slice) -> "Sample":
        """`places` must ascend."""
        return Sample(
            self.rows[places],
            self.scores[places],
            self.truth[places],
            renumbered(self.patients[places]),
            self.weights[places],
            self.heaviest,
        )

    def by_patient(self, values: Numbers) -> Numbers:
        """Each patient's sum, among zeros for the numbers that no patient has."""
        return np.bincount(self.patients, values, len(self)).astype(float, copy=False)

    def groups(self, codes: Places, count: int) -> Iterator["Sample"]:
        """One for each code below `count`. `codes` is as long as the arrays that were given."""
        own = codes[self.rows]
        order = np.argsort(own, kind="stable")
        ends = np.searchsorted(own[order], np.arange(count + 1))
        for code in range(count):
            yield self.at(order[ends[code] : ends[code + 1]])


def sample_of(
    scores: NDArray[np.floating], labels: Places, patients: Places, weights: Numbers | None = None
) -> Sample:
    """A label is 1, 0, or negative if unknown. Exams without one, or with NaN, are left out."""
    rows = np.flatnonzero((labels >= 0) & ~np.isnan(scores))
    rows = rows[np.argsort(scores[rows])]
    return Sample(
        rows=rows,
        scores=scores[rows],
        truth=labels[rows] == 1,
        patients=renumbered(patients[rows]),
        weights=np.ones(len(rows)) if weights is None else weights[rows],
        heaviest=1.0 if weights is None else float(weights.max(initial=0)),
    )


def renumbered(patients: Places) -> Places:
    """Each patient gets the place of one of their exams, which needs no sorting."""
    place_of = np.empty(patients.max(initial=0) + 1, np.int32)
    place_of[patients] = np.arange(len(patients), dtype=np.int32)
    return place_of[patients]
