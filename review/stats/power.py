"""How many cases a study of two treatments needs, fully crossed or split-plot.

The method is that of Hillis, Obuchowski and Berbaum (Acad Radiol 2011), for a two-sided test at 5%.
Non-inferiority, one-sided at 2.5%, takes what a difference of the effect plus the margin would.
"""

import math

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy import special  # scipy.stats would add 45 MB to the web process

from common.refusal import Refusal
from ml.roc import Floats
from review.stats.grade_files import MAX_READERS
from review.stats.hypotheses import ALPHA, check_margin
from review.stats.pilots import Pilot
from review.stats.readings import NEGLIGIBLE, Endpoint

USUAL_POWER = 0.8
USUAL_SECONDS = 60.0  # for one reader to rate one case
FEWEST_CASES = 10  # for each group
MOST_CASES = 20_000
FEW_PILOT_READERS = 5
FEW_OF_A_CLASS = 25
CURVE_POINTS = 60


class Aims(BaseModel):
    readers: int
    effect: float  # the true difference in the endpoint
    margin: float | None = None  # with one, the aim is non-inferiority
    wanted_power: float = USUAL_POWER
    groups: int = 1  # of readers, each with its own equal share of the cases
    seconds: float = USUAL_SECONDS

    @property
    def distance(self) -> float:
        """From the truth to what the study is to rule out."""
        return abs(self.effect) if self.margin is None else self.effect + self.margin


class Size(BaseModel):
    """What depends on `cases` is None if no number of them reaches the wanted power."""

    readers: int
    cases: int | None = None
    power: float | None = None
    positives: int | None = None
    hours: float | None = None  # of all readers together
    hours_each: float | None = None


class PowerCurve(BaseModel):
    readers: int
    cases: list[int]
    power: list[float]


class Plan(Aims, Size):
    endpoint: Endpoint = Endpoint.AUC
    is_standalone: bool = False
    covariance: str | None  # None, like the next two, for stated assumptions
    pilot_readers: int | None
    pilot_cases: int | None
    sizes: list[Size] = []  # for this and other numbers of readers
    curves: list[PowerCurve] = []
    notes: list[str]


def plan_study(pilot: Pilot, aims: Aims) -> Plan:
    check_aims(aims, pilot.endpoint)
    in_group = aims.readers // aims.groups
    counts = {max(2, in_group // 2), in_group, in_group * 3 // 2, in_group * 2}
    sizes = {
        count: _fewest_cases(pilot, aims.model_copy(update={"readers": count * aims.groups}))
        for count in sorted(counts)
    }
    size = sizes[in_group]
    most = 2 * (size.cases or 1000)
    cases = np.unique(np.linspace(FEWEST_CASES * aims.groups, most, CURVE_POINTS).astype(int))
    curves = [
        PowerCurve(
            readers=each.readers,
            cases=cases.tolist(),
            power=power_of(pilot, each.readers, cases, aims.distance, aims.groups).tolist(),
        )
        for each in sizes.values()
    ]
    return Plan(
        **dict(aims) | dict(size),
        endpoint=pilot.endpoint,
        is_standalone=pilot.is_standalone,
        covariance=pilot.covariance,
        pilot_readers=pilot.readers,
        pilot_cases=pilot.cases,
        sizes=list(sizes.values()),
        curves=curves,
        notes=_notes(pilot, size),
    )


def check_aims(aims: Aims, endpoint: Endpoint) -> None:
    if endpoint == Endpoint.TIME:
        raise Refusal("A study is planned for AUC, sensitivity or specificity.")
    if not 2 <= aims.readers <= MAX_READERS:
        raise Refusal(f"Plan for 2 to {MAX_READERS} readers.")
    if aims.groups < 1 or aims.readers % aims.groups or aims.readers < 2 * aims.groups:
        raise Refusal("The readers must divide into equal groups, of at least two each.")
    if aims.margin is None and not 0 < abs(aims.effect) <= 0.5:
        raise Refusal(f"The effect is a difference in {endpoint.label}: above 0, and at most 0.5.")
    if aims.margin is not None:
        check_margin(aims.margin, endpoint)
        if not -aims.margin < aims.effect <= 0.5:
            raise Refusal(
                "For non-inferiority the effect is the difference that you expect, usually 0. "
                "It is at most 0.5, and no loss as large as the margin."
            )
    if not 0.5 <= aims.wanted_power < 1:
        raise Refusal("The power is a share from 0.5 to below 1, such as 0.8.")
    if not 0 < aims.seconds <= 3600:
        raise Refusal("A reading takes more than 0 seconds, and at most 3,600.")


def power_of(
    pilot: Pilot, readers: int, cases: NDArray[np.integer], effect: float, groups: int = 1
) -> Floats:
    of_readers = max(pilot.of_readers, 0)
    own = pilot.of_own_cases * groups / cases
    # A reader shares cases only with the others of their group.
    shared = pilot.of_shared_cases * groups / cases * (readers / groups - 1)
    error = of_readers + own + shared
    interaction = np.maximum(of_readers + own - shared / (readers - 1), NEGLIGIBLE)
    # SciPy's noncentral F fails on huge arguments, where the power has long stopped changing.
    df = np.minimum((error / interaction) ** 2 * (readers - 1), 1e6)
    noncentrality = np.minimum(readers * effect**2 / 2 / error, 1e3)
    critical = special.stdtrit(df, 1 - ALPHA / 2) ** 2
    return 1 - special.ncfdtr(1, df, noncentrality, critical)


def _fewest_cases(pilot: Pilot, aims: Aims) -> Size:
    # Every size is tried: the degrees of freedom fall as cases are added, so power can fall too.
    candidates = np.arange(FEWEST_CASES * aims.groups, MOST_CASES + 1, aims.groups)
    for cases in np.array_split(candidates, 20):
        powers = power_of(pilot, aims.readers, cases, aims.distance, aims.groups)
        if enough := np.flatnonzero(powers >= aims.wanted_power).tolist():
            count = int(cases[enough[0]])
            readings = (1 if pilot.is_standalone else 2) * count / aims.groups
            return Size(
                readers=aims.readers,
                cases=count,
                power=float(powers[enough[0]]),
                positives=math.ceil(round(count * pilot.positive_share, 9)),
                hours=aims.readers * readings * aims.seconds / 3600,
                hours_each=readings * aims.seconds / 3600,
            )
    return Size(readers=aims.readers)


def _notes(pilot: Pilot, size: Size) -> list[str]:
    notes = []
    if pilot.of_readers < 0:
        notes.append(
            "The variance between readers was estimated below zero and taken as zero. If readers "
            "do differ in what they gain, the study needs more cases or readers than this."
        )
    if pilot.readers and pilot.readers < FEW_PILOT_READERS:
        notes.append(f"A pilot of {pilot.readers} readers gives only a rough plan.")
    if size.cases is None or size.positives is None:
        notes.append(
            f"With {size.readers} readers, no study of up to {MOST_CASES:,} cases reaches that "
            "power. Add readers, or aim at a larger effect."
        )
    elif min(size.positives, size.cases - size.positives) < FEW_OF_A_CLASS:
        notes.append(
            f"The method is approximate with under {FEW_OF_A_CLASS} positive or negative cases. "
            "Take at least that many of each."
        )
    return notes
