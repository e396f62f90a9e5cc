"""Yao et al.'s metrics. Masked labels count nowhere, and an undefined value is None."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ml.results import Summary
from ml.roc import auc
from ml.scores import Floats, Scores

Labels = NDArray[np.int8]
LOWER_IS_BETTER = ("loss", "nll")


def mean_of_defined(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None


def finding_aucs(probabilities: Floats, labels: Labels) -> list[float | None]:
    return [
        auc(scores[truth >= 0], truth[truth >= 0] == 1)
        for scores, truth in zip(probabilities.T, labels.T, strict=True)
    ]


def dice(probabilities: Floats, labels: Labels) -> float | None:
    """Soft, with the sums over all exams and findings."""
    p, y = probabilities[labels >= 0].astype(float), labels[labels >= 0].astype(float)
    size = p @ p + y @ y
    return float(2 * p @ y / size) if size else None


def pess(probabilities: Floats, labels: Labels) -> float | None:
    """Per exam. One without findings has no sensitivity, and scores its specificity alone."""
    rates = _sensitivity_and_specificity(probabilities, labels, axis=1)
    rates = rates[:, ~np.isnan(rates).all(axis=0)]
    return float(np.nanmean(rates, axis=0).mean()) if rates.size else None


def pcss(probabilities: Floats, labels: Labels) -> float | None:
    """Per finding. One without positives, or without negatives, is left out."""
    rates = _sensitivity_and_specificity(probabilities, labels, axis=0)
    rates = rates[:, ~np.isnan(rates).any(axis=0)]
    return float(rates.mean()) if rates.size else None


def _sensitivity_and_specificity(probabilities: Floats, labels: Labels, axis: int) -> Floats:
    called = probabilities > 0.5
    right = [(called & (labels == 1)).sum(axis), (~called & (labels == 0)).sum(axis)]
    with np.errstate(invalid="ignore"):
        return np.divide(right, [(labels == 1).sum(axis), (labels == 0).sum(axis)])


def summarise(scores: Scores, labels: Labels) -> Summary:
    return Summary(
        auc=mean_of_defined(finding_aucs(scores.marginals, labels)),
        nll=float(scores.entropies.sum(axis=1).mean()) if len(labels) else None,
        dice=dice(scores.greedy, labels),
        pess=pess(scores.greedy, labels),
        pcss=pcss(scores.greedy, labels),
    )
