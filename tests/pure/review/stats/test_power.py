import json

import numpy as np
import pytest

from common.refusal import Refusal
from review.stats.power import plan_study
from review.stats.rating_files import Ratings, read_ratings


@pytest.fixture
def pilot(real_data):
    return read_ratings(real_data / "readers/vandyke-ratings.csv")


def test_van_dykes_study_as_a_pilot_gives_rjafrocs_sizes(pilot):
    plan = plan_study(pilot, 10, 0.043800322, covariance="jackknife")
    assert (plan.cases, plan.positives, plan.hours) == (163, 65, pytest.approx(163 * 20 / 60))
    stricter = plan_study(pilot, 10, 0.043800322, power=0.805, covariance="jackknife")
    assert (stricter.cases, stricter.power) == (165, pytest.approx(0.8054199, abs=1e-7))


def test_too_few_readers_for_any_number_of_cases_is_said(pilot):
    plan = plan_study(pilot, 2, 0.01)
    assert plan.cases is plan.power is None
    assert "Add readers" in plan.notes[-1]


@pytest.mark.parametrize(
    "aims", [(1, 0.05), (5, 0), (5, float("nan")), (5, 0.05, 80), (5, 0.05, 0.8, 0)]
)
def test_aims_that_make_no_sense_are_refused(pilot, aims):
    with pytest.raises(Refusal):
        plan_study(pilot, *aims)


def test_any_small_pilot_gives_a_refusal_or_finite_figures():
    random = np.random.default_rng(0)
    planned = 0
    for _ in range(30):
        values = random.integers(0, random.integers(1, 4), (2, 2, 5)).astype(float)
        values[random.random(values.shape) < 0.02] = np.nan
        pilot = Ratings(values, np.arange(5) < 2, ["x", "y"], ["a", "b"])
        try:
            plan = plan_study(pilot, int(random.choice([20, 200])), 0.5)
        except Refusal:
            continue
        json.dumps(plan.model_dump(), allow_nan=False)
        planned += 1
    assert planned > 5
