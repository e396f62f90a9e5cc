"""A model's output for some exams."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ml.files import replacing
from ml.manifest import Rows

Floats = NDArray[np.floating]


@dataclass
class Scores:
    rows: Rows  # of the manifest, ascending
    marginals: Floats  # exams x findings, uncalibrated
    greedy: Floats  # each step's probability under greedy decoding
    entropies: Floats  # of each true label given the true ones before it; 0 where masked
    normal: Floats  # the probability of no finding at all

    def at(self, rows: Rows) -> "Scores":
        places = np.searchsorted(self.rows, rows)
        return Scores(**{name: values[places] for name, values in vars(self).items()})

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            np.savez(draft, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Scores":
        with np.load(path) as arrays:
            return cls(**{field.name: arrays[field.name] for field in dataclasses.fields(cls)})
