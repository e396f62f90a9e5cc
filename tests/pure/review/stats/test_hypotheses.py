import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from review.stats.hypotheses import holm, non_inferiority, superiority
from review.stats.mrmc import Estimate, Mrmc


def result(difference, endpoint="auc"):
    """With a standard error of 0.02 on 10 degrees of freedom, the interval reaches 0.04456."""
    return Mrmc(
        endpoint=endpoint,
        treatments=["x", "y"],
        estimates=[Estimate(value=0.8)] * 2,
        by_reader=[],
        cases=100,
        cases_left_out=0,
        covariance="delong",
        difference=difference,
        se=0.02,
        df=10,
        ci_low=difference - 0.04456,
    )


def test_holms_correction_is_statsmodels():
    random = np.random.default_rng(0)
    for count in range(1, 6):
        p_values = random.choice([0.001, 0.01, 0.02, 0.03, 0.4, 0.9], count)
        assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
    assert holm([]) == []


@pytest.mark.parametrize(("endpoint", "loss"), [("auc", -1), ("time", 1)])
def test_non_inferiority_is_shown_when_the_interval_ends_within_the_margin(endpoint, loss):
    within = non_inferiority(result(loss * 0.005, endpoint), 0.05)
    assert (within.is_shown, within.p) == (True, pytest.approx(stats.t.sf(0.045 / 0.02, 10)))
    assert not non_inferiority(result(loss * 0.006, endpoint), 0.05).is_shown


def test_less_time_is_better_and_less_of_the_rest_is_worse():
    assert superiority(result(-0.1, "time"), 0.01) == "better"
    assert superiority(result(-0.1), 0.01) == "worse"
    assert superiority(result(0.1), 0.05) == "no difference shown"
