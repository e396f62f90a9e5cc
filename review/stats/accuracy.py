"""Readers and the model against a reference standard. NaN is missing, as in `agreement`."""

import numpy as np
from pydantic import BaseModel

from common.proportions import Proportion
from review.stats.agreement import Answers


class Accuracy(BaseModel):
    reader: str
    sensitivity: float | None
    sensitivity_interval: tuple[float, float] | None
    sensitivity_cases: int
    specificity: float | None
    specificity_interval: tuple[float, float] | None
    specificity_cases: int

    @property
    def true_positives(self) -> int:
        return round((self.sensitivity or 0) * self.sensitivity_cases)

    @property
    def true_negatives(self) -> int:
        return round((self.specificity or 0) * self.specificity_cases)


class AidChanges(BaseModel):
    """Over cases x readers, among the answers that were present or absent both times."""

    answers: int
    changed: int
    better: int
    worse: int


def accuracy_of(reader: str, answers: Answers, truth: Answers) -> Accuracy:
    def right_among(value: int) -> Proportion:
        given = answers[(truth == value) & ~np.isnan(answers)]
        return Proportion(int((given == value).sum()), len(given))

    positives = right_among(1)
    negatives = right_among(0)
    return Accuracy(
        reader=reader,
        sensitivity=positives.share,
        sensitivity_interval=positives.interval,
        sensitivity_cases=positives.whole,
        specificity=negatives.share,
        specificity_interval=negatives.interval,
        specificity_cases=negatives.whole,
    )


def aid_changes(unaided: Answers, aided: Answers, truth: Answers) -> AidChanges:
    both = ~np.isnan(unaided) & ~np.isnan(aided)
    changed = both & (unaided != aided)
    return AidChanges(
        answers=int(both.sum()),
        changed=int(changed.sum()),
        better=int((changed & (aided == truth[:, None])).sum()),
        worse=int((changed & (unaided == truth[:, None])).sum()),
    )


def roc_points(scores: Answers, truth: Answers) -> tuple[list[float], list[float]]:
    """The false and the true positive rates, from the highest threshold down."""
    thresholds = np.append(np.inf, np.unique(scores)[::-1])

    def called_positive(among: Answers) -> list[float]:
        return (1 - np.searchsorted(np.sort(among), thresholds) / len(among)).tolist()

    return called_positive(scores[truth == 0]), called_positive(scores[truth == 1])


def mean_roc(ratings: Answers, truth: Answers) -> tuple[list[float], list[float]] | None:
    """Of readers, averaged along the diagonal, so that its area is the mean of their AUCs.

    `ratings` is cases x readers. As for an AUC, a reader needs two positives and two negatives.
    """
    curves = []
    for own in ratings.T:
        rated = ~np.isnan(own) & ~np.isnan(truth)
        if min((truth[rated] == 1).sum(), (truth[rated] == 0).sum()) >= 2:
            curves.append(np.array(roc_points(own[rated], truth[rated])))
    if not curves:
        return None
    along = np.unique(np.concatenate([false + true for false, true in curves]).round(6))
    across = np.mean([np.interp(along, f + t, t - f) for f, t in curves], axis=0)
    return ((along - across) / 2).round(6).tolist(), ((along + across) / 2).round(6).tolist()
