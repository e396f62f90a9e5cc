"""Areas under ROC curves, with DeLong's variances."""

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


def paired_test(first: Floats, second: Floats, truth: Truth) -> dict[str, float | None]:
    """DeLong's test of two areas on the same cases."""
    result: dict[str, float | None] = dict.fromkeys(
        ["first", "second", "difference", "low", "high", "p"]
    )
    if areas := delong(np.stack([first, second]), truth):
        difference = float(areas.values[0] - areas.values[1])
        result.update(
            first=float(areas.values[0]), second=float(areas.values[1]), difference=difference
        )
        contrast = np.array([1, -1])
        variance = 0.0 if areas.covariance is None else contrast @ areas.covariance @ contrast
        if variance > 1e-15:
            error = float(np.sqrt(variance))
            reach = Z * error
            p = float(2 * special.ndtr(-abs(difference) / error))
            result.update(low=difference - reach, high=difference + reach, p=p)
    return result
