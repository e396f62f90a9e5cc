"""Turning a model's scores into probabilities that hold among unselected exams.

Enriched batches and a weighted loss both inflate scores. This is Platt scaling for each finding,
with slopes drawn towards a common one, since a rare finding has too few positives for its own.
"""

from typing import NamedTuple

import numpy as np
import scipy  # It loads `optimize` on first use, so the web process stays small.
from numpy.typing import NDArray
from scipy import special

from ml.scores import Floats

SLOPE_SPREAD = 0.25  # prior deviation of a finding's log slope from the common one


class Calibration(NamedTuple):
    slopes: list[float]
    intercepts: list[float]

    def apply(self, probabilities: Floats) -> Floats:
        return special.expit(_logits(probabilities) * self.slopes + self.intercepts)


def fit_calibration(probabilities: Floats, labels: NDArray[np.int8]) -> Calibration:
    logits = _logits(probabilities)
    known = labels >= 0
    count = labels.shape[1]
    # Softened targets, as in Platt's method, keep a finding without positives above zero.
    positives, negatives = (labels == 1).sum(axis=0), (labels == 0).sum(axis=0)
    targets = np.where(labels == 1, 1 - 0.5 / (positives + 1), 0.5 / (negatives + 1))

    def cost(parameters: Floats) -> tuple[float, Floats]:
        common, own, intercepts = parameters[0], parameters[1 : count + 1], parameters[count + 1 :]
        scaled = logits * np.exp(common + own)
        fitted = scaled + intercepts
        loss = ((np.logaddexp(0, fitted) - targets * fitted) * known).sum()
        errors = (special.expit(fitted) - targets) * known
        by_slope = (errors * scaled).sum(axis=0)
        prior = (common**2 + own @ own / SLOPE_SPREAD**2) / 2
        gradient = [[by_slope.sum() + common], by_slope + own / SLOPE_SPREAD**2, errors.sum(axis=0)]
        return loss + prior, np.concatenate(gradient)

    bounds = [(-3, 3)] * (count + 1) + [(None, None)] * count
    best = scipy.optimize.minimize(cost, np.zeros(2 * count + 1), jac=True, bounds=bounds).x
    return Calibration(np.exp(best[0] + best[1 : count + 1]).tolist(), best[count + 1 :].tolist())


def _logits(probabilities: Floats) -> Floats:
    return special.logit(np.clip(probabilities.astype(float), 1e-12, 1 - 1e-7))
