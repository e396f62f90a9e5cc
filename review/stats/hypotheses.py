"""What a comparison of two treatments shows, alone or as one of several."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel
from scipy import special

from common.refusal import Refusal
from review.stats.mrmc import ENDLESS_DF, Mrmc
from review.stats.readings import Endpoint

ALPHA = 0.05
BETTER = "better"
WORSE = "worse"
NOT_SHOWN = "no difference shown"
NO_TEST = "no test"


class NonInferiority(BaseModel):
    """Of the first treatment against the second, one-sided at 2.5%."""

    margin: float
    p: float | None
    is_shown: bool


def check_margin(margin: float, endpoint: Endpoint) -> None:
    if endpoint == Endpoint.TIME and not 0 < margin <= 3600:
        raise Refusal("The margin is a number of seconds: above 0, and at most 3,600.")
    if endpoint != Endpoint.TIME and not 0 < margin <= 0.5:
        raise Refusal(
            f"The margin is a loss in {endpoint.label}: above 0 and at most 0.5, such as 0.05."
        )


def non_inferiority(result: Mrmc, margin: float) -> NonInferiority:
    """It is shown exactly when the 95% interval holds no loss as large as the margin."""
    check_margin(margin, result.endpoint)
    if result.ci_low is None:
        return NonInferiority(margin=margin, p=None, is_shown=False)
    p = float(special.stdtr(result.df or ENDLESS_DF, -(_gain(result) + margin) / result.se))
    return NonInferiority(margin=margin, p=p, is_shown=p < ALPHA / 2)


def superiority(result: Mrmc, p: float | None) -> str:
    """Of the first treatment against the second. `p` is two-sided, and corrected if it must be."""
    if p is None:
        return NO_TEST
    if p >= ALPHA:
        return NOT_SHOWN
    return BETTER if _gain(result) > 0 else WORSE


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    stepped = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(np.maximum.accumulate(stepped), 1)
    return corrected.tolist()


def _gain(result: Mrmc) -> float:
    return -result.difference if result.endpoint == Endpoint.TIME else result.difference
