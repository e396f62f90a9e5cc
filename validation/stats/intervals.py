"""95% intervals in which the patient is the unit, and not the exam.

Every array here has one sum for each patient. Scaling them all changes no interval, so repeating
each exam changes none.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from validation.stats.samples import Numbers

TAIL = 0.025
NO_VARIANCE = 1e-24


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Difference:
    """First minus second."""

    value: float
    low: float
    high: float
    p: float


def share(hits: Numbers, misses: Numbers, heaviest: float) -> Estimate | None:
    """Of hits among both, or None if there is neither.

    Each end supposes that one more patient went against it, and is a quantile of the beta
    distribution that has the share's mean and clustered variance. With one exam for each patient
    and equal weights, these are Clopper and Pearson's exact ends.
    """
    hit, miss = float(hits.sum()), float(misses.sum())
    if not hit + miss:
        return None
    squares = float(hits @ hits), float(hits @ misses), float(misses @ misses)
    size = (squares[0] + 2 * squares[1] + squares[2]) / (hit + miss)
    one_more = max(size, heaviest)
    return Estimate(
        value=hit / (hit + miss),
        low=_lower_end(hit, miss, squares, one_more),
        high=1 - _lower_end(miss, hit, squares[::-1], one_more),
    )


def _lower_end(hit: float, miss: float, squares: tuple[float, ...], one_more: float) -> float:
    if not hit:
        return 0.0
    hits_squared, products, misses_squared = squares
    total = hit + miss + one_more
    mean = hit / total
    spread = (
        (1 - mean) ** 2 * hits_squared
        - 2 * mean * (1 - mean) * products
        + mean**2 * (misses_squared + one_more**2)
    )
    effective = mean * (1 - mean) * total**2 / spread
    return float(special.betaincinv(mean * effective, (1 - mean) * effective, TAIL))


def unseen_share(sizes: Numbers, heaviest: float) -> float:
    """How large a part of these patients' kind could be unlike every one of them."""
    total, squared = float(sizes.sum()), float(sizes @ sizes)
    return 1 - _lower_end(total, 0, (squared, 0, 0), max(squared / total, heaviest))


def effective_patients(sizes: Numbers) -> float:
    """Kish's number: as many patients of one size would tell as much."""
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def bounded(value: float, variance: float, patients: float, unseen: float) -> Estimate:
    """For a figure between 0 and 1, on the logit scale, from so many effective patients.

    A few patients who happen to be easy show no variance. Those whom the sample has missed could
    still move the figure by `unseen`, so no interval lies wholly within that of 0 or 1.
    """
    if variance <= NO_VARIANCE or not 0 < value < 1:
        return Estimate(value, max(value - unseen, 0.0), min(value + unseen, 1.0))
    reach = _critical(patients) * np.sqrt(variance) / (value * (1 - value))
    low, high = special.expit(special.logit(value) + np.array([-reach, reach])).tolist()
    return Estimate(value, min(low, 1 - unseen), max(high, unseen))


def difference(value: float, variance: float, patients: float) -> Difference:
    error = float(np.sqrt(variance))
    reach = _critical(patients) * error
    p = 2 * special.stdtr(_freedom(patients), -abs(value) / error)
    return Difference(value, max(value - reach, -1.0), min(value + reach, 1.0), float(p))


def _critical(patients: float) -> float:
    return float(special.stdtrit(_freedom(patients), 1 - TAIL))


def _freedom(patients: float) -> float:
    return max(patients - 1, 1)
