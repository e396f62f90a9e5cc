"""How well scores put positive exams above negative ones: AUC, average precision and their curves.

A figure's variance is the sum, over patients, of the square of their exams' influence on it. For
the AUC that is Obuchowski's (1997) clustered form of DeLong's variance.
"""

import functools
from dataclasses import dataclass

import numpy as np

from validation.stats.intervals import Estimate, bounded, effective_patients, unseen_share
from validation.stats.samples import Numbers, Places, Sample

CURVE_STEPS = 100


@dataclass(frozen=True)
class Curves:
    """Points of the ROC and precision-recall curves, from the strictest threshold down."""

    sensitivity: list[float]
    false_alarms: list[float]  # 1 - specificity
    precision: list[float]


class Ranking:
    """A sample's weight at each distinct score. It needs positive and negative exams."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._starts = np.append(True, sample.scores[1:] != sample.scores[:-1])
        self._level: Places = np.cumsum(self._starts) - 1
        positive = sample.weights * sample.truth
        negative = sample.weights - positive
        self._positive = np.bincount(self._level, positive)
        self._negative = np.bincount(self._level, negative)
        self._positives, self._negatives = float(positive.sum()), float(negative.sum())
        self._sizes = sample.by_patient(positive), sample.by_patient(negative)

    @property
    def patients(self) -> float:
        """The effective number, in the class that has fewer."""
        return min(map(effective_patients, self._sizes))

    @functools.cached_property
    def area(self) -> float:
        return min(float(self._positive @ self._negatives_beaten) / self._positives, 1.0)

    def auc(self) -> Estimate:
        if self._rests_on_one_patient:
            return Estimate(self.area, 0.0, 1.0)
        variance = self.variance_of(self.area_influence())
        # The patients whom the sample has missed are taken to be ranked by chance.
        heaviest = self.sample.heaviest
        unseen = max(unseen_share(sizes, heaviest) for sizes in self._sizes) / 2
        # An enriched sample has few positive exams of the heaviest kind, which may be harder.
        usual = self._positives / effective_patients(self._sizes[0])
        heavier = max(heaviest - usual, 0) / (self._positives + heaviest)
        variance += (heavier * (self.area - 0.5)) ** 2
        return bounded(self.area, variance, self.patients, unseen)

    def area_influence(self) -> Numbers:
        """By exam."""
        beaten_by = 1 - (np.cumsum(self._positive) - self._positive / 2) / self._positives
        of_positive = (self._negatives_beaten - self.area) / self._positives
        of_negative = (beaten_by - self.area) / self._negatives
        return self._by_exam(of_positive, of_negative)

    def variance_of(self, influence: Numbers) -> float:
        """0 where one class is a single patient's, since nothing is known of it then."""
        if self._rests_on_one_patient:
            return 0.0
        of_positives = influence * self.sample.truth
        positive = self.sample.by_patient(of_positives)
        negative = self.sample.by_patient(influence - of_positives)
        counts = [np.count_nonzero(sizes) for sizes in (*self._sizes, sum(self._sizes))]
        terms = positive @ positive, negative @ negative, 2 * positive @ negative
        return float(sum(term * n / (n - 1) for term, n in zip(terms, counts, strict=True)))

    def average_precision(self) -> Estimate:
        """The mean, over positive exams, of the PPV at a threshold of that exam's score."""
        found, raised = self._found, self._found + self._false_alarms
        precision = found / raised
        value = min(float(self._positive @ precision) / self._positives, 1.0)
        if self._rests_on_one_patient:
            return Estimate(value, 0.0, 1.0)
        # An exam also moves the precision of every positive exam that it is not below.
        pull = self._positive / raised
        of_negative = -np.cumsum(pull * precision)
        of_positive = precision - value + np.cumsum(pull) + of_negative
        variance = self.variance_of(self._by_exam(of_positive, of_negative) / self._positives)
        unseen = unseen_share(self._sizes[0], self.sample.heaviest)
        return bounded(value, variance, self.patients, unseen)

    def curves(self) -> Curves:
        found, false_alarms = self._found[::-1], self._false_alarms[::-1]
        sensitivity, rate = found / found[-1], false_alarms / false_alarms[-1]
        kept = np.arange(len(found))
        if len(kept) > 2 * CURVE_STEPS:
            along = np.linspace(0, 2, 2 * CURVE_STEPS + 1)
            kept = np.unique(np.searchsorted(sensitivity + rate, along))
        precision = found[kept] / (found[kept] + false_alarms[kept])
        return Curves(
            *(own.round(4).tolist() for own in (sensitivity[kept], rate[kept], precision))
        )

    def best_threshold(self) -> float:
        """Youden's: the score at which sensitivity plus specificity is greatest."""
        gain = self._found / self._positives - self._false_alarms / self._negatives
        return float(self.sample.scores[self._starts][gain.argmax()])

    @property
    def _rests_on_one_patient(self) -> bool:
        return any(np.count_nonzero(sizes) < 2 for sizes in self._sizes)

    @functools.cached_property
    def _negatives_beaten(self) -> Numbers:
        """The share of them, at each distinct score. Ties count half."""
        return (np.cumsum(self._negative) - self._negative / 2) / self._negatives

    @property
    def _found(self) -> Numbers:
        return np.cumsum(self._positive[::-1], dtype=np.float64)[::-1]

    @property
    def _false_alarms(self) -> Numbers:
        return np.cumsum(self._negative[::-1], dtype=np.float64)[::-1]

    def _by_exam(self, of_positive: Numbers, of_negative: Numbers) -> Numbers:
        influence = of_negative[self._level]
        influence[self.sample.truth] = of_positive[self._level[self.sample.truth]]
        return influence * self.sample.weights


def ranking_of(sample: Sample) -> Ranking | None:
    """None unless the sample has both positive and negative exams."""
    return Ranking(sample) if sample.truth.any() and not sample.truth.all() else None
