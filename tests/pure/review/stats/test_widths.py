import numpy as np
import pytest

from common.refusal import Refusal
from review.stats.agreement import agreement_row
from review.stats.widths import assumed_spread, plan_width, spread_in


def bootstrapped(cases):
    """Three readers who are right in 90% of cases, and a model that is right in 85%."""
    random = np.random.default_rng(cases)
    truth = random.random((cases, 1)) < 0.4
    answers = (truth ^ (random.random((cases, 4)) < [0.1, 0.1, 0.1, 0.15])).astype(float)
    return agreement_row(answers[:, :3], answers[:, 3])


def test_assumptions_and_a_pilot_foretell_the_width_of_a_simulated_studys_interval():
    study = bootstrapped(6000)
    assumed = assumed_spread(3, 0.9**2 + 0.1**2, 0.85 * 0.9 + 0.15 * 0.1)
    for spread in (assumed, spread_in(bootstrapped(1500))):
        plan = plan_width(spread, 6000, seconds=30)
        assert plan.width == pytest.approx(study.ci_high - study.ci_low, rel=0.06)
        assert plan.hours == 150


def test_a_pilot_too_small_for_a_verdict_is_no_pilot():
    assert spread_in(bootstrapped(30)) is None


def test_a_model_cannot_be_assumed_to_agree_more_than_a_perfect_one():
    with pytest.raises(Refusal, match=r"from 0\.5 to 0\.88"):
        assumed_spread(3, 0.8, 0.95)
