"""How wide an agreement study's 95% interval will be, for the model minus the average reader.

That difference is a mean over cases, so all rests on its standard deviation between cases.
"""

import math
from statistics import NormalDist

import numpy as np
from pydantic import BaseModel

from common.proportions import Z
from common.refusal import Refusal
from review.stats.agreement import Agreement
from review.stats.grade_files import MAX_READERS
from review.stats.power import MOST_CASES, USUAL_POWER, USUAL_SECONDS
from review.stats.verdicts import FEW_CASES, NO_VERDICT


class Spread(BaseModel):
    readers: int  # of each case
    sd: float
    pilot_cases: int | None = None  # None for stated assumptions


class Width(BaseModel):
    cases: int
    width: float  # from the interval's low end to its high end
    hours: float  # of all readers together

    @property
    def reach(self) -> float:
        return self.width / 2


class WidthPlan(Spread, Width):
    seconds: float
    others: list[Width]  # for this and other numbers of cases

    @property
    def margin(self) -> float:
        """The smallest at which an equal model is shown non-inferior, with the usual power."""
        return self.reach * (Z + NormalDist().inv_cdf(USUAL_POWER)) / Z


def spread_in(pilot: Agreement, groups: int = 1) -> Spread | None:
    """None if its interval is missing, or is not to be trusted."""
    if pilot.ci_low is None or pilot.ci_high is None or pilot.verdict.startswith(NO_VERDICT):
        return None
    sd = (pilot.ci_high - pilot.ci_low) * math.sqrt(pilot.cases) / (2 * Z)
    return Spread(readers=round(pilot.readers / groups), sd=sd, pilot_cases=pilot.cases)


def assumed_spread(readers: int, readers_aar: float, model_aar: float) -> Spread:
    """If each reader and the model miss a case's right answer independently of each other."""
    if not 2 <= readers <= MAX_READERS:
        raise Refusal(f"Plan for 2 to {MAX_READERS} readers.")
    if not 0.5 < readers_aar < 1:
        raise Refusal("The readers' agreement rate is above 0.5 and below 1, such as 0.8.")
    right = (1 + math.sqrt(2 * readers_aar - 1)) / 2  # since right² + wrong² is their rate
    if not 0.5 <= model_aar <= right:
        raise Refusal(
            f"The model's agreement rate is from 0.5 to {math.floor(right * 100) / 100}: even a "
            f"perfect model gets no more from readers who agree at {readers_aar:g}."
        )
    model_right = (model_aar - (1 - right)) / (2 * right - 1)

    count = np.arange(readers + 1)  # of readers who are right
    ways = np.array([float(math.comb(readers, each)) for each in count])
    chances = ways * right**count * (1 - right) ** (readers - count)
    among_readers = 1 - 2 * count * (readers - count) / (readers * (readers - 1))
    differences = np.stack([count, readers - count]) / readers - among_readers
    weights = np.outer([model_right, 1 - model_right], chances)
    variance = np.sum(weights * (differences - np.sum(weights * differences)) ** 2)
    return Spread(readers=readers, sd=math.sqrt(variance))


def plan_width(spread: Spread, cases: int, seconds: float = USUAL_SECONDS) -> WidthPlan:
    if not FEW_CASES <= cases <= MOST_CASES:
        raise Refusal(f"Plan for {FEW_CASES} to {MOST_CASES:,} cases. Fewer give no verdict.")
    if not 0 < seconds <= 3600:
        raise Refusal("A reading takes more than 0 seconds, and at most 3,600.")

    def width_with(count: int) -> Width:
        width = 2 * Z * spread.sd / math.sqrt(count)
        return Width(cases=count, width=width, hours=count * spread.readers * seconds / 3600)

    counts = sorted({max(cases // 2, FEW_CASES), cases, 2 * cases, 4 * cases})
    return WidthPlan(
        **dict(spread),
        **dict(width_with(cases)),
        seconds=seconds,
        others=[width_with(count) for count in counts],
    )
