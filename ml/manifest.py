"""What a training or scoring process is given: the exams, as arrays with one row each."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ml.cache import Keys
from ml.files import replacing

MASKED = -1
Rows = NDArray[np.int64]


@dataclass
class Manifest:
    findings: NDArray[np.str_]  # names, one per column of `labels`
    exam_ids: NDArray[np.int64]
    images: Keys  # exams x (frontal, lateral)
    labels: NDArray[np.int8]  # 1, 0 or MASKED; all MASKED for an exam outside the label set
    splits: NDArray[np.bytes_]  # train, validation or test
    ages: NDArray[np.int16]  # -1 where unknown
    sexes: NDArray[np.bytes_]
    # Equal for the exams of one patient. Left out, each exam has a patient of its own.
    patients: NDArray[np.int64] = dataclasses.field(default_factory=lambda: np.empty(0, np.int64))

    def __post_init__(self) -> None:
        if not len(self.patients):
            self.patients = np.arange(len(self.exam_ids))

    @classmethod
    def unlabelled(cls, findings: Sequence[str], images: Keys) -> "Manifest":
        count = len(images)
        return cls(
            findings=np.array(findings),
            exam_ids=np.arange(count),
            images=images,
            labels=np.full((count, len(findings)), MASKED, np.int8),
            splits=np.zeros(count, "S10"),
            ages=np.full(count, -1, np.int16),
            sexes=np.zeros(count, "S1"),
        )

    def labelled(self, split: str) -> Rows:
        return np.flatnonzero((self.splits == split.encode()) & (self.labels != MASKED).any(axis=1))

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            np.savez_compressed(draft, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Manifest":
        with np.load(path) as arrays:
            return cls(**arrays)
