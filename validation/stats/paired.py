"""Two models on the same exams."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from validation.stats.intervals import Difference, Estimate, difference, effective_patients
from validation.stats.operating import is_alert
from validation.stats.ranking import ranking_of
from validation.stats.samples import Mask, Numbers, Places, Sample, sample_of

RANKED_APART = 0.25  # as a share of the other class


@dataclass(frozen=True)
class Contrast:
    first: float
    second: float
    difference: Difference


@dataclass(frozen=True)
class Comparison:
    exams: int  # that have a truth and a score from each
    positives: int
    first_auc: Estimate
    second_auc: Estimate
    auc: Difference
    sensitivity: Contrast  # each model at its own threshold
    specificity: Contrast


def compare(
    scores: tuple[NDArray[np.floating], NDArray[np.floating]],
    thresholds: tuple[float, float],
    labels: Places,
    patients: Places,
    weights: Numbers | None = None,
) -> Comparison | None:
    """None unless both have scored some positive and some negative exams."""
    labels = np.where(np.isnan(scores[0]) | np.isnan(scores[1]), -1, labels)
    first, second = (ranking_of(sample_of(own, labels, patients, weights)) for own in scores)
    if first is None or second is None:
        return None
    sample = first.sample
    of_second = np.zeros(len(labels))
    of_second[second.sample.rows] = second.area_influence()
    variance = first.variance_of(first.area_influence() - of_second[sample.rows])
    # One more patient whom they rank apart, so that agreeing on a few is not taken as certain.
    variance += (RANKED_APART / first.patients) ** 2
    alerts = [is_alert(own[sample.rows], at) for own, at in zip(scores, thresholds, strict=True)]
    return Comparison(
        exams=len(sample),
        positives=int(sample.truth.sum()),
        first_auc=first.auc(),
        second_auc=second.auc(),
        auc=difference(first.area - second.area, variance, first.patients),
        sensitivity=_contrast(sample, sample.truth, alerts[0], alerts[1]),
        specificity=_contrast(sample, ~sample.truth, ~alerts[0], ~alerts[1]),
    )


def _contrast(sample: Sample, among: Mask, first: Mask, second: Mask) -> Contrast:
    """The shares of `among` that each model has right."""
    weights = sample.weights * among
    sizes = sample.by_patient(weights)
    total = float(sizes.sum())
    shares = float(weights @ first) / total, float(weights @ second) / total
    gap = shares[0] - shares[1]
    residuals = sample.by_patient(weights * first - weights * second) - gap * sizes
    # One more patient on whom they differ, so that agreeing on a few is not taken as certain.
    one_more = max(float(sizes @ sizes) / total, sample.heaviest)
    variance = float(residuals @ residuals + one_more**2) / total**2
    return Contrast(*shares, difference(gap, variance, effective_patients(sizes)))
