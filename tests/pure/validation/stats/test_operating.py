from dataclasses import astuple

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.proportion import proportion_confint

from tests.pure.validation.stats.exams import drawn, one_each
from validation.stats.operating import operating_point, share_of
from validation.stats.samples import sample_of

SHARES = ("sensitivity", "specificity", "ppv", "npv", "alerts")


def table(found, false_alarms, missed, cleared, weights=None):
    counts = [found, false_alarms, missed, cleared]
    weights = None if weights is None else np.repeat(weights, counts)
    return one_each(np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts), weights)


@pytest.mark.parametrize("counts", [(8, 5, 2, 85), (5, 0, 0, 3), (0, 4, 1, 0)])
def test_with_one_exam_each_the_intervals_are_exact(counts):
    tp, fp, fn, tn = counts
    point = operating_point(table(*counts), 1)
    assert astuple(point)[:4] == counts
    parts = [(tp, fn), (tn, fp), (tp, fp), (tn, fn), (tp + fp, fn + tn)]
    for name, (hits, misses) in zip(SHARES, parts, strict=True):
        exact = proportion_confint(hits, hits + misses, method="beta")
        assert astuple(getattr(point, name)) == pytest.approx((hits / (hits + misses), *exact))


def test_a_share_of_nothing_is_undefined():
    point = operating_point(table(0, 0, 0, 4), 1)
    assert (point.sensitivity, point.ppv, point.specificity.value) == (None, None, 1)
    assert astuple(operating_point(table(0, 0, 0, 0), 1)) == (0,) * 4 + (None,) * 5


def test_on_many_patients_the_width_is_that_of_statsmodels_clustered_error():
    scores, labels, patients = drawn(exams=20_000, patients=2000)
    fit = sm.OLS((scores >= 0.5) * 1.0, np.ones(len(scores))).fit(
        cov_type="cluster", cov_kwds={"groups": patients}
    )
    alerts = operating_point(sample_of(scores, labels, patients), 0.5).alerts
    assert (alerts.low, alerts.high) == pytest.approx(fit.conf_int()[0], abs=0.0005)


def test_repeating_every_exam_four_times_changes_no_interval():
    once = operating_point(sample_of(*drawn()), 0.5)
    repeated = operating_point(sample_of(*(np.tile(own, 4) for own in drawn())), 0.5)
    for name in SHARES:
        assert astuple(getattr(repeated, name)) == pytest.approx(astuple(getattr(once, name)))


def test_shares_are_weighted_and_counts_are_not():
    point = operating_point(table(20, 2, 1, 50, weights=[1, 10, 10, 10]), 1)
    assert point.true_positives == 20
    assert (point.sensitivity.value, point.ppv.value) == pytest.approx((20 / 30, 20 / 40))


def test_no_miss_among_lightly_sampled_exams_does_not_prove_that_there_is_none():
    point = operating_point(table(20, 0, 0, 50, weights=[1, 1, 1, 100]), 1)
    assert point.sensitivity.low < 20 / 120


def test_a_score_that_was_stored_in_single_precision_meets_its_threshold():
    sample = sample_of(np.array([0.7], np.float32), np.array([1]), np.array([0]))
    assert operating_point(sample, np.float64(0.7)).true_positives == 1


def test_groups_part_a_sample_and_leave_out_unscored_exams():
    sample = one_each([3, 1, np.nan, 2, 0], [1, 0, 1, 0, 1])
    groups = list(sample.groups(np.array([2, 0, 0, 2, 2]), 3))
    assert [group.scores.tolist() for group in groups] == [[1], [], [0, 2, 3]]
    assert share_of(groups[2], groups[2].truth).value == pytest.approx(2 / 3)
