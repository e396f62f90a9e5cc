import json

import numpy as np
import pytest
from scipy import stats

from common.refusal import Refusal
from review.stats import power
from review.stats.mrmc import analyse_mrmc
from review.stats.pilots import Assumptions, assumed_pilot, pilot_of
from review.stats.rating_files import read_rating_table
from review.stats.readings import Endpoint, Ratings


def read_ratings(path):
    return Ratings(*read_rating_table(path)[:4])


def plan_study(ratings, readers, effect, wanted=0.8, seconds=60, covariance="delong", **more):
    aims = power.Aims(readers=readers, effect=effect, wanted_power=wanted, seconds=seconds, **more)
    return power.plan_study(pilot_of(ratings, covariance), aims)


def simulated(random, readers, cases, groups, gain):
    """Roe and Metz's model, with half of the cases positive."""
    truth = np.arange(cases) % 2 == 1

    def effect(variance, *shape):
        return random.normal(0, np.sqrt(variance), shape)

    values = (np.array([1.5 + gain, 1.5])[:, None, None] + effect(0.011, 2, readers, 1)) * truth
    values += effect(0.3, cases) + effect(0.1, 2, 1, cases) + effect(0.2, readers, cases)
    values += effect(0.4, 2, readers, cases)
    values[:, np.arange(readers)[:, None] % groups != np.arange(cases) // 2 % groups] = np.nan
    return Ratings(values, truth, ["x", "y"], [str(reader) for reader in range(readers)])


@pytest.fixture
def pilot(real_data):
    return read_ratings(real_data / "readers/vandyke-ratings.csv")


def test_van_dykes_study_as_a_pilot_gives_rjafrocs_sizes(pilot):
    plan = plan_study(pilot, 10, 0.043800322, covariance="jackknife")
    assert (plan.cases, plan.positives, plan.hours) == (163, 65, pytest.approx(163 * 20 / 60))
    stricter = plan_study(pilot, 10, 0.043800322, 0.805, covariance="jackknife")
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


def test_non_inferiority_takes_what_a_difference_as_large_as_the_margin_would(pilot):
    assert plan_study(pilot, 10, 0, covariance="jackknife", margin=0.043800322).cases == 163
    with pytest.raises(Refusal, match="no loss as large as the margin"):
        plan_study(pilot, 10, -0.05, margin=0.05)


def test_groups_share_out_the_cases_and_the_hours(pilot):
    plan = plan_study(pilot, 12, 0.05, seconds=36, groups=3)
    assert plan.cases % 3 == 0
    assert plan.hours == pytest.approx(12 * 2 * plan.cases / 3 / 100)
    with pytest.raises(Refusal, match="equal groups"):
        plan_study(pilot, 10, 0.05, groups=3)


def test_a_split_plot_pilot_gives_the_variances_of_a_crossed_one():
    crossed, split = (
        pilot_of(simulated(np.random.default_rng(0), 12, 3000, groups, 0)) for groups in (1, 3)
    )
    assert split.of_own_cases == pytest.approx(crossed.of_own_cases, rel=0.1)
    assert split.of_shared_cases == pytest.approx(crossed.of_shared_cases, rel=0.15)


def test_a_pilot_in_which_no_two_readers_share_a_case_is_refused():
    with pytest.raises(Refusal, match="the same cases as each other"):
        pilot_of(simulated(np.random.default_rng(0), 3, 60, 3, 0))


def test_assumptions_give_the_variance_of_a_simulated_auc_and_of_a_share():
    random = np.random.default_rng(0)
    shift = np.sqrt(2) * stats.norm.ppf(0.85)
    wins = stats.mannwhitneyu(
        random.normal(shift, 1, (4000, 50)), random.normal(0, 1, (4000, 150)), axis=1
    ).statistic
    assumed = Assumptions(expected=0.85, positive_share=0.25, own_correlation=0)
    assert assumed_pilot(assumed).of_own_cases / 200 == pytest.approx(np.var(wins / 7500), rel=0.06)
    assumed.endpoint = Endpoint.SPECIFICITY
    assert assumed_pilot(assumed).of_own_cases == pytest.approx(0.85 * 0.15 / 0.75)


@pytest.mark.full
@pytest.mark.parametrize("groups", [1, 3])
def test_simulated_studies_of_the_planned_size_have_about_the_planned_power(groups):
    random = np.random.default_rng(groups)
    large = simulated(random, 150, 4000, 1, 0.3)
    effect = np.subtract(*stats.norm.cdf(np.array([1.8, 1.5]) / np.sqrt(2.011)))
    plan = plan_study(large, 12, effect, groups=groups)
    studies = (simulated(random, 12, plan.cases, groups, 0.3) for _ in range(1000))
    assert np.mean([analyse_mrmc(each).p < 0.05 for each in studies]) == pytest.approx(
        0.8, abs=0.05
    )
