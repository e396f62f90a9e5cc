"""How many cases a fully crossed study of two treatments needs, from a pilot's ratings.

The method is that of Hillis, Obuchowski and Berbaum (Acad Radiol 2011), for a two-sided test at 5%.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy  # It loads `stats` on first use, so the web process stays small.
from numpy.typing import NDArray
from pydantic import BaseModel

from common.refusal import Refusal
from ml.roc import Floats, Truth
from review.stats.grade_files import MAX_READERS
from review.stats.mrmc import DELONG, NEGLIGIBLE, aucs_with_covariances
from review.stats.rating_files import Ratings

ALPHA = 0.05
USUAL_POWER = 0.8
USUAL_SECONDS = 60.0  # for one reader to rate one case
FEWEST_CASES = 10
MOST_CASES = 20_000
FEW_PILOT_READERS = 5
CURVE_POINTS = 40


class PowerCurve(BaseModel):
    readers: int
    cases: list[int]
    power: list[float]


class Plan(BaseModel):
    """What depends on `cases` is None if no number of them reaches the wanted power."""

    readers: int
    effect: float
    wanted_power: float
    cases: int | None = None
    power: float | None = None
    positives: int | None = None
    hours: float | None = None  # of all readers together
    seconds: float
    covariance: str
    pilot_readers: int
    pilot_cases: int
    curves: list[PowerCurve] = []
    notes: list[str]


class Variances(NamedTuple):
    """Of an AUC. Those that come from cases are scaled to a study of one case."""

    of_readers: float  # the interaction of treatment and reader
    of_own_cases: float  # Var - Cov1
    of_shared_cases: float  # Cov2 - Cov3


def plan_study(
    pilot: Ratings,
    readers: int,
    effect: float,
    power: float = USUAL_POWER,
    seconds: float = USUAL_SECONDS,
    covariance: str = DELONG,
) -> Plan:
    """`effect` is the difference in AUC to be detected."""
    check_aims(readers, effect, power, seconds)
    complete = ~np.isnan(pilot.values).any(axis=(0, 1))
    truth = pilot.truth[complete]
    if min(pilot.values.shape[:2]) < 2:
        raise Refusal("A pilot needs at least two treatments and two readers.")
    if min(truth.sum(), (~truth).sum()) < 2:
        raise Refusal(
            "A pilot needs at least two positive and two negative cases that every reader rated "
            "under every treatment. Of a split-plot study, use one group of readers."
        )
    variances = _variances(pilot.values[:, :, complete], truth, covariance)
    plan = Plan(
        readers=readers,
        effect=effect,
        wanted_power=power,
        seconds=seconds,
        covariance=covariance,
        pilot_readers=len(pilot.readers),
        pilot_cases=len(truth),
        notes=_notes(variances, len(pilot.readers), left_out=int((~complete).sum())),
    )

    # Every size is tried: the degrees of freedom fall as cases are added, so power can fall too.
    for first in range(FEWEST_CASES, MOST_CASES, 1000):
        sizes = np.arange(first, min(first + 1000, MOST_CASES + 1))
        powers = power_of(variances, readers, sizes, effect)
        if enough := np.flatnonzero(powers >= power).tolist():
            plan.cases = int(sizes[enough[0]])
            plan.power = float(powers[enough[0]])
            plan.positives = math.ceil(plan.cases * truth.sum() / len(truth))
            plan.hours = 2 * readers * plan.cases * seconds / 3600
            break
    else:
        plan.notes.append(
            f"With {readers} readers, no study of up to {MOST_CASES:,} cases reaches that power. "
            "Add readers, or aim at a larger effect."
        )

    sizes = np.unique(np.linspace(FEWEST_CASES, 2 * (plan.cases or 1000), CURVE_POINTS).astype(int))
    for count in sorted({max(2, readers // 2), readers, readers * 3 // 2, readers * 2}):
        powers = power_of(variances, count, sizes, effect)
        plan.curves.append(PowerCurve(readers=count, cases=sizes.tolist(), power=powers.tolist()))
    return plan


def check_aims(readers: int, effect: float, power: float, seconds: float) -> None:
    if not 2 <= readers <= MAX_READERS:
        raise Refusal(f"Plan for 2 to {MAX_READERS} readers.")
    if not 0 < abs(effect) <= 0.5:
        raise Refusal("The effect is a difference in AUC: above 0, and at most 0.5.")
    if not 0.5 <= power < 1:
        raise Refusal("The power is a share from 0.5 to below 1, such as 0.8.")
    if not 0 < seconds <= 3600:
        raise Refusal("A reading takes more than 0 seconds, and at most 3,600.")


def power_of(
    variances: Variances, readers: int, cases: NDArray[np.integer], effect: float
) -> Floats:
    of_readers = max(variances.of_readers, 0)
    own = variances.of_own_cases / cases
    shared = variances.of_shared_cases / cases
    error = of_readers + own + (readers - 1) * shared
    interaction = np.maximum(of_readers + own - shared, NEGLIGIBLE)
    # SciPy's noncentral F fails on huge arguments, where the power has long stopped changing.
    df = np.minimum((error / interaction) ** 2 * (readers - 1), 1e6)
    noncentrality = np.minimum(readers * effect**2 / 2 / error, 1e5)
    return scipy.stats.ncf.sf(scipy.stats.f.isf(ALPHA, 1, df), 1, df, noncentrality)


def _variances(ratings: Floats, truth: Truth, covariance: str) -> Variances:
    treatments, readers, cases = ratings.shape
    flat, matrix = aucs_with_covariances(ratings.reshape(-1, cases), truth, covariance)
    aucs = flat.reshape(treatments, readers)
    residuals = aucs - aucs.mean(axis=0) - aucs.mean(axis=1, keepdims=True) + aucs.mean()
    interaction = (residuals**2).sum() / ((treatments - 1) * (readers - 1))

    treatment, reader = np.divmod(np.arange(len(flat)), readers)
    same_treatment = treatment[:, None] == treatment
    same_reader = reader[:, None] == reader
    cov1 = matrix[~same_treatment & same_reader].mean()
    cov2 = matrix[same_treatment & ~same_reader].mean()
    cov3 = matrix[~same_treatment & ~same_reader].mean()
    own = matrix.diagonal().mean() - cov1
    shared = max(cov2 - cov3, 0)
    if own < NEGLIGIBLE:
        raise Refusal(
            "In this pilot the difference between treatments does not vary from case to case, so "
            "it says nothing about how many cases are needed."
        )
    return Variances(interaction - own + shared, own * cases, shared * cases)


def _notes(variances: Variances, pilot_readers: int, left_out: int) -> list[str]:
    notes = []
    if left_out:
        notes.append(f"Cases of the pilot that were left out for a missing rating: {left_out}.")
    if variances.of_readers < 0:
        notes.append(
            "The variance between readers was estimated below zero and taken as zero. If readers "
            "do differ in what they gain, the study needs more cases or readers than this."
        )
    if pilot_readers < FEW_PILOT_READERS:
        notes.append(f"A pilot of {pilot_readers} readers gives only a rough plan.")
    return notes
