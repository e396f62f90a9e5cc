"""Sensitivity, PPV and F1 of labels from a weighted sample, with 95% intervals.

A report weighs as many as it stands for. With equal weights the intervals are Clopper and
Pearson's exact ones. Each end supposes that one more report of the heaviest kind went against it.
So a sample that has met no miss among the lightly sampled reports does not claim there is none.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Numbers = NDArray[np.float64]
TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Accuracy:
    """The counts are of the sample as it is. The estimates are weighted, and None if undefined."""

    right: int
    missed: int
    wrong: int
    sensitivity: Estimate | None
    ppv: Estimate | None
    f1: Estimate | None


class Outcomes(NamedTuple):
    """For each report, its number of right positive labels, missed findings and wrong labels."""

    right: NDArray[np.integer]
    missed: NDArray[np.integer]
    wrong: NDArray[np.integer]


def accuracy_of(outcomes: Outcomes, weights: Numbers, heaviest_positive: float) -> Accuracy:
    """`heaviest_positive` is the most that one more report with a positive label could weigh."""
    right, missed, wrong = (counts * weights for counts in outcomes)
    heaviest = float(weights.max(initial=0))
    # F1 is a rising function of the right labels' share among right, missed and wrong ones.
    overlap = _share(right, missed + wrong, heaviest_positive, heaviest)
    f1 = None
    if overlap:
        f1 = Estimate(_as_f1(overlap.value), _as_f1(overlap.low), _as_f1(overlap.high))
    return Accuracy(
        right=int(outcomes.right.sum()),
        missed=int(outcomes.missed.sum()),
        wrong=int(outcomes.wrong.sum()),
        sensitivity=_share(right, missed, heaviest_positive, heaviest),
        ppv=_share(right, wrong, heaviest_positive, heaviest_positive),
        f1=f1,
    )


def _as_f1(overlap: float) -> float:
    return 2 * overlap / (1 + overlap)


def _share(good: Numbers, bad: Numbers, next_good: float, next_bad: float) -> Estimate | None:
    total = good.sum() + bad.sum()
    if not total:
        return None
    return Estimate(
        value=float(good.sum() / total),
        low=_quantile(good, np.append(bad, next_bad), TAIL),
        high=_quantile(np.append(good, next_good), bad, 1 - TAIL),
    )


def _quantile(good: Numbers, bad: Numbers, level: float) -> float:
    """Of good / (good + bad), where each sum is the gamma variable of its mean and variance."""
    if not good.sum() or not bad.sum():
        return float(good.sum() > 0)
    good_scale = (good**2).sum() / good.sum()
    bad_scale = (bad**2).sum() / bad.sum()
    beta = special.betaincinv(good.sum() / good_scale, bad.sum() / bad_scale, level)
    return float(good_scale * beta / (good_scale * beta + bad_scale * (1 - beta)))
