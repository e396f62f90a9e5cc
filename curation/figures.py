"""The figures that a refresh stores: for a whole dataset, and without each choice of splits.

They are ready before anyone is blinded. Pages get them through `curation.visibility`.
"""

import hashlib
import itertools
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from common.proportions import Proportion
from corpus.links import SPLITS, Ids, Links

Curve = list[list[int]]  # sentences decided, and reports covered by then


class Coverage(BaseModel):
    reports: int = 0
    covered: int = 0
    ambiguous: int = 0
    sentences: int = 0
    tagged: int = 0
    ruled: int = 0
    undecided: int = 0
    # The forecast follows the queue's order over every split, so a blinded user gets none.
    to_goal: int | None = None
    so_far: Curve = []
    ahead: Curve = []
    by_frequency: Curve = []

    @property
    def share_covered(self) -> float | None:
        return Proportion(self.covered, self.reports).share


class Impact(BaseModel):
    """The sentences that a rule matches, those that it decides, and the exams that have those."""

    matches: int
    sentences: int
    exams: int


def choices_of_splits() -> list[tuple[str, ...]]:
    """Every way in which some splits can be withheld."""
    sizes = range(1, len(SPLITS) + 1)
    return [choice for size in sizes for choice in itertools.combinations(SPLITS, size)]


def key_of(withheld: Collection[str]) -> str:
    return " ".join(sorted(withheld))


class SplitCounter:
    """Counts a dataset's sentences and exams, leaving out the splits that are withheld."""

    def __init__(self, links: Links) -> None:
        self._splits = links.splits
        in_split = [(links.splits == number).astype(np.int32) for number in range(len(SPLITS))]
        self.reports: Ids = np.stack([links.matrix.T @ exams for exams in in_split])
        self._is_in = self.reports > 0

    def sentences(self, columns: Ids | NDArray[np.bool_], withheld: Collection[str] = ()) -> int:
        return int(self._is_in[:, columns][_shown(withheld)].any(axis=0).sum())

    def exams(self, rows: Ids | NDArray[np.bool_], withheld: Collection[str] = ()) -> int:
        return int(_shown(withheld)[self._splits[rows]].sum())


def _shown(withheld: Collection[str]) -> NDArray[np.bool_]:
    return np.array([split not in withheld for split in SPLITS])


def report_stamps(links: Links) -> dict[str, str]:
    """By split, a hash that changes when any of its reports does, or any report's sentences."""
    sentence_sums = links.matrix @ links.sentence_ids
    stamps = {}
    for number, split in enumerate(SPLITS):
        rows = (links.splits == number) & (links.report_ids > 0)
        content = links.report_ids[rows].tobytes() + sentence_sums[rows].tobytes()
        stamps[split] = hashlib.sha256(content).hexdigest()
    return stamps
