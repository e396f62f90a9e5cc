"""A seeded random sample, with more reports from where rare findings are suggested."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]


class DrawnStratum(NamedTuple):
    finding: str  # empty for all other reports
    population: Rows
    drawn: Rows


def draw_strata(
    eligible: Mask,
    suggested: Mapping[str, Mask],
    size: int,
    per_finding: int,
    random: np.random.Generator,
) -> list[DrawnStratum]:
    """Each report belongs to its rarest suggested finding, so it has one chance to be drawn."""
    strata = []
    left = eligible.copy()
    for key in sorted(suggested, key=lambda key: (suggested[key].sum(), key)):
        strata.append(_drawn(key, left & suggested[key], per_finding, random))
        left &= ~suggested[key]
    strata.append(_drawn("", left, size, random))
    return [stratum for stratum in strata if len(stratum.population)]


def _drawn(finding: str, members: Mask, count: int, random: np.random.Generator) -> DrawnStratum:
    population = np.flatnonzero(members)
    drawn = random.choice(population, min(count, len(population)), replace=False)
    return DrawnStratum(finding, population, drawn)
