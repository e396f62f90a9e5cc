"""What an endpoint comes to in each reading, and how those figures vary together with the cases.

A *reading* is one reader's ratings under one treatment.
"""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from common.refusal import Refusal
from ml.roc import Floats, Truth, placements

DELONG = "delong"
JACKKNIFE = "jackknife"
COVARIANCES = (DELONG, JACKKNIFE)
NEGLIGIBLE = 1e-18  # a variance that is only rounding error


class Endpoint(StrEnum):
    AUC = "auc"
    SENSITIVITY = "sensitivity"
    SPECIFICITY = "specificity"
    TIME = "time"

    @property
    def label(self) -> str:
        return {"auc": "AUC", "time": "reading time"}.get(self, self.value)

    @property
    def needs(self) -> str:
        """What a reading must have for its figure to have a variance."""
        return {
            "auc": "two positive and two negative cases",
            "sensitivity": "two positive cases",
            "specificity": "two negative cases",
            "time": "two cases",
        }[self]


class Ratings(NamedTuple):
    """For sensitivity and specificity the values are answers, 1 or 0; for time, seconds."""

    values: Floats  # treatments x readers x cases, with NaN where there is none
    truth: Truth
    treatments: list[str]
    readers: list[str]


class Readings(NamedTuple):
    usable: NDArray[np.bool_]  # treatments x readers: which readings there are
    rated: NDArray[np.bool_]  # readings x cases
    figures: Floats  # by reading
    covariances: Floats  # readings x readings
    covariance: str  # the method that was used
    why_other: str  # than the one that was asked for


def measure(ratings: Ratings, endpoint: Endpoint, covariance: str) -> Readings:
    rated = ~np.isnan(ratings.values)
    usable = np.logical_and.reduce(
        [(rated & cases).sum(axis=2) >= 2 for cases in classes_of(ratings.truth, endpoint)]
    )
    _require_enough(usable, ratings.treatments, endpoint)

    counted = rated[usable].any(axis=0)
    values = ratings.values[usable][:, counted]
    why_other = ""
    if covariance == DELONG and endpoint != Endpoint.AUC:
        why_other = "DeLong's covariance is for AUCs, so the jackknife was used."
    elif covariance == DELONG and np.isnan(values).any():
        why_other = (
            "DeLong's covariance needs the same cases in every reading, so the jackknife was used."
        )
    method = JACKKNIFE if why_other else covariance
    figures, covariances = with_covariances(values, ratings.truth[counted], endpoint, method)
    return Readings(usable, rated[usable], figures, covariances, method, why_other)


def classes_of(truth: Truth, endpoint: Endpoint) -> list[NDArray[np.bool_]]:
    """The kinds of case that the endpoint rests on."""
    return {
        Endpoint.AUC: [truth, ~truth],
        Endpoint.SENSITIVITY: [truth],
        Endpoint.SPECIFICITY: [~truth],
        Endpoint.TIME: [np.ones_like(truth)],
    }[endpoint]


def with_covariances(
    values: Floats, truth: Truth, endpoint: Endpoint, method: str
) -> tuple[Floats, Floats]:
    """`values` is readings x cases. Two readings covary through the cases that they share."""
    figures = np.empty(len(values))
    influences = np.zeros(values.shape)
    for row, own in enumerate(values):
        rated = ~np.isnan(own)
        credits = _credits(own, truth, endpoint)
        for cases in classes_of(truth, endpoint):
            earned = credits[rated & cases]
            count = len(earned)
            figures[row] = earned.mean()
            if method == JACKKNIFE:
                # Leaving out a case takes its credit out of the mean that is the figure.
                scale = np.sqrt(1 - 1 / len(truth)) / (count - 1)
            else:
                scale = 1 / np.sqrt(count * (count - 1))
            influences[row, rated & cases] = (earned - figures[row]) * scale
    return figures, influences @ influences.T


def _credits(values: Floats, truth: Truth, endpoint: Endpoint) -> Floats:
    """A number for each case, whose mean within each of the endpoint's classes is the figure."""
    if endpoint == Endpoint.SPECIFICITY:
        return 1 - values
    if endpoint != Endpoint.AUC:
        return values
    rated = ~np.isnan(values)
    credits = np.full(len(values), np.nan)
    [credits[rated & truth]], [credits[rated & ~truth]] = placements(
        values[None, rated], truth[rated]
    )
    return credits


def _require_enough(usable: NDArray[np.bool_], treatments: list[str], endpoint: Endpoint) -> None:
    if min(usable.shape) < 2:
        raise Refusal("The analysis needs at least two treatments and two readers.")
    for name, own in zip(treatments, usable, strict=True):
        if not own.any():
            raise Refusal(
                f"The analysis needs readers who rated at least {endpoint.needs}, and under the "
                f"treatment “{name}” none did."
            )
