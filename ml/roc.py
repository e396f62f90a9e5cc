"""Areas under ROC curves, with DeLong's variances."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.floating]
Truth = NDArray[np.bool_]
Z = float(special.ndtri(0.975))  # scipy.stats would add 45 MB to the web process


class Areas(NamedTuple):
    values: Floats
    covariance: Floats | None  # None with fewer than two positives or negatives


@dataclass
class PairedTest:
    first: float
    second: float
    difference: float
    # The 95% interval and p are undefined where the difference has no variance.
    low: float | None = None
    high: float | None = None
    p: float | None = None


def placements(scores: Floats, truth: Truth) -> tuple[Floats, Floats]:
    """For each row of scores: the share of negatives that each positive beats, and the share
    of positives that beat each negative. Ties count half."""
    positive = np.array([_share_beaten(row[truth], row[~truth]) for row in scores])
    negative = np.array([_share_beaten(row[~truth], row[truth]) for row in scores])
    return positive, 1 - negative


def _share_beaten(scores: Floats, others: Floats) -> Floats:
    ordered = np.sort(others)
    below, not_above = ordered.searchsorted(scores, "left"), ordered.searchsorted(scores, "right")
    return (below + not_above) / (2 * len(others))


def delong(scores: Floats, truth: Truth) -> Areas | None:
    """The area of each row of `scores`, all on the same cases. None if one class is missing."""
    if truth.all() or not truth.any():
        return None
    positive, negative = placements(np.atleast_2d(scores).astype(float), truth)
    if min(truth.sum(), (~truth).sum()) < 2:
        return Areas(positive.mean(axis=1), None)
    covariance = np.cov(positive) / truth.sum() + np.cov(negative) / (~truth).sum()
    return Areas(positive.mean(axis=1), np.atleast_2d(covariance))


def auc(scores: Floats, truth: Truth) -> float | None:
    areas = delong(scores, truth)
    return None if areas is None else float(areas.values[0])


def auc_interval(scores: Floats, truth: Truth) -> tuple[float, float] | None:
    """95%, made on the logit scale so that it stays between 0 and 1."""
    areas = delong(scores, truth)
    if areas is None or areas.covariance is None or not areas.covariance[0, 0]:
        return None
    area = areas.values[0]
    reach = Z * np.sqrt(areas.covariance[0, 0]) / (area * (1 - area))
    low, high = special.expit(special.logit(area) + np.array([-reach, reach]))
    return float(low), float(high)


def paired_test(first: Floats, second: Floats, truth: Truth) -> PairedTest | None:
    """DeLong's test of two areas on the same cases. None if one class is missing."""
    areas = delong(np.stack([first, second]), truth)
    if areas is None:
        return None
    first_area, second_area = areas.values.tolist()
    test = PairedTest(first_area, second_area, difference=first_area - second_area)
    contrast = np.array([1, -1])
    variance = 0.0 if areas.covariance is None else contrast @ areas.covariance @ contrast
    if variance > 1e-15:
        error = float(np.sqrt(variance))
        test.low = test.difference - Z * error
        test.high = test.difference + Z * error
        test.p = float(2 * special.ndtr(-abs(test.difference) / error))
    return test
