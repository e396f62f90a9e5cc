"""How much an endpoint varies with readers and cases: from ratings, or from stated assumptions."""

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy import special

from common.refusal import Refusal
from review.stats.mrmc import anova_of
from review.stats.readings import DELONG, NEGLIGIBLE, Endpoint, Ratings, measure
from review.stats.standalone import SIDES


class Pilot(BaseModel):
    """Obuchowski-Rockette's variances. Those from cases are scaled to a study of one case."""

    endpoint: Endpoint
    of_readers: float  # the interaction of treatment and reader
    of_own_cases: float  # Var - Cov1
    of_shared_cases: float  # Cov2 - Cov3
    positive_share: float
    is_standalone: bool = False  # one side is a model, so each case is read once
    covariance: str | None = None  # None, like the next two, for stated assumptions
    readers: int | None = None
    cases: int | None = None


class Assumptions(BaseModel):
    """The last three default to about what Van Dyke's study found."""

    endpoint: Endpoint = Endpoint.AUC
    expected: float = 0.85
    positive_share: float = 0.5
    gain_sd: float = 0.02  # between readers, of their true differences between the treatments
    own_correlation: float = 0.43  # r1: of one reader's figures under the two treatments
    shared_correlation: float = 0.13  # r2 - r3


def pilot_of(
    ratings: Ratings, covariance: str = DELONG, endpoint: Endpoint = Endpoint.AUC
) -> Pilot:
    """From every rating, in any design in which readers share cases and meet them again."""
    readings = measure(ratings, endpoint, covariance)
    anova = anova_of(readings.usable)
    treatment, reader = np.nonzero(readings.usable)
    same_treatment = treatment[:, None] == treatment
    same_reader = reader[:, None] == reader
    # Two readings' covariance is that of one case, times this.
    rated = readings.rated / readings.rated.sum(axis=1, keepdims=True)
    overlap = rated @ rated.T

    def of_one_case(pairs: NDArray[np.bool_]) -> float:
        if not overlap[pairs].any():
            raise Refusal(
                "A pilot needs readers who rated the same cases as each other, and the same "
                "cases under both treatments."
            )
        return float(readings.covariances[pairs].sum() / overlap[pairs].sum())

    def in_the_pilot(pairs: NDArray[np.bool_]) -> float:
        return float(readings.covariances[pairs].mean())

    var, cov1 = same_treatment & same_reader, ~same_treatment & same_reader
    cov2, cov3 = same_treatment & ~same_reader, ~same_treatment & ~same_reader
    own = of_one_case(var) - of_one_case(cov1)
    shared = max(of_one_case(cov2) - of_one_case(cov3), 0)
    if own < NEGLIGIBLE:
        raise Refusal(
            "In this pilot the difference between treatments does not vary from case to case, so "
            "it says nothing about how many cases are needed."
        )
    interaction = np.sum((anova.residual @ readings.figures) ** 2) / anova.residual_df
    from_cases = in_the_pilot(var) - in_the_pilot(cov1)
    from_cases -= max(in_the_pilot(cov2) - in_the_pilot(cov3), 0)
    return Pilot(
        endpoint=endpoint,
        of_readers=interaction - from_cases,
        of_own_cases=own,
        of_shared_cases=shared,
        positive_share=(readings.rated & ratings.truth).sum() / readings.rated.sum(),
        is_standalone=ratings.treatments == SIDES,
        covariance=readings.covariance,
        readers=int(readings.usable.any(axis=0).sum()),
        cases=int(readings.rated.any(axis=0).sum()),
    )


def pilot_if_any(ratings: Ratings, covariance: str, endpoint: Endpoint) -> Pilot | None:
    """None where these ratings cannot serve to plan a study."""
    if endpoint == Endpoint.TIME:
        return None
    try:
        return pilot_of(ratings, covariance, endpoint)
    except Refusal:
        return None


def assumed_pilot(assumed: Assumptions) -> Pilot:
    _check(assumed)
    expected, share = assumed.expected, assumed.positive_share
    if assumed.endpoint == Endpoint.AUC:
        # Of an empirical AUC, when both classes' ratings are normal with the same spread.
        both_beaten = expected - 2 * special.owens_t(special.ndtri(expected), 1 / np.sqrt(3))
        variance = (both_beaten - expected**2) / (share * (1 - share))
    else:
        counted = share if assumed.endpoint == Endpoint.SENSITIVITY else 1 - share
        variance = expected * (1 - expected) / counted
    return Pilot(
        endpoint=assumed.endpoint,
        of_readers=assumed.gain_sd**2 / 2,
        of_own_cases=variance * (1 - assumed.own_correlation),
        of_shared_cases=variance * assumed.shared_correlation,
        positive_share=share,
    )


def _check(assumed: Assumptions) -> None:
    if assumed.endpoint == Endpoint.TIME:
        raise Refusal("A study is planned for AUC, sensitivity or specificity.")
    lowest = 0.5 if assumed.endpoint == Endpoint.AUC else 0.01
    if not lowest <= assumed.expected <= 0.99:
        raise Refusal(f"The expected {assumed.endpoint.label} is from {lowest} to 0.99.")
    if not 0.01 <= assumed.positive_share <= 0.99:
        raise Refusal("The share of positive cases is from 0.01 to 0.99, such as 0.5.")
    if not 0 <= assumed.gain_sd <= 0.5:
        raise Refusal("The spread of the readers' gains is from 0 to 0.5, such as 0.02.")
    correlations = assumed.own_correlation, assumed.shared_correlation
    if not (min(correlations) >= 0 and sum(correlations) < 1):
        raise Refusal("The two correlations are 0 or more, and add up to less than 1.")
