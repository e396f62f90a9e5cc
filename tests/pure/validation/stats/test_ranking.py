from dataclasses import astuple

import numpy as np
import pytest
from scipy import special, stats
from sklearn import metrics

from benchmarks.validation_coverage import SETTINGS, coverage
from ml.roc import delong
from tests.pure.validation.stats.exams import drawn, one_each
from validation.stats.ranking import ranking_of
from validation.stats.samples import sample_of


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_figures_are_scikit_learns(is_weighted):
    scores, labels, patients = drawn()
    weights = np.random.default_rng(1).uniform(1, 30, len(labels)) if is_weighted else None
    ranking = ranking_of(sample_of(scores, labels, patients, weights))
    given = {"y_true": labels, "y_score": scores, "sample_weight": weights}
    assert ranking.auc().value == pytest.approx(metrics.roc_auc_score(**given))
    assert ranking.average_precision().value == pytest.approx(
        metrics.average_precision_score(**given)
    )
    rates, sensitivities, thresholds = metrics.roc_curve(**given, drop_intermediate=False)
    assert ranking.curves().false_alarms == pytest.approx(rates[1:], abs=1e-4)
    assert ranking.curves().sensitivity == pytest.approx(sensitivities[1:], abs=1e-4)
    assert ranking.best_threshold() == thresholds[np.argmax(sensitivities - rates)]


def test_with_one_exam_each_the_variance_is_delongs():
    scores, labels, _ = drawn()
    ranking = ranking_of(one_each(scores, labels))
    variance = delong(scores, labels == 1).covariance[0, 0]
    area = metrics.roc_auc_score(labels, scores)
    reach = stats.t.ppf(0.975, labels.sum() - 1) * variance**0.5 / (area * (1 - area))
    expected = special.expit(special.logit(area) + np.array([0, -reach, reach]))
    assert astuple(ranking.auc()) == pytest.approx(expected)


def test_with_many_exams_each_the_variance_is_obuchowskis():
    """Her 1997 formulas, pair by pair."""
    scores, labels, patients = drawn()
    positive, negative = labels == 1, labels == 0
    wins = (np.sign(scores[positive, None] - scores[negative]) + 1) / 2
    m, n = positive.sum(), negative.sum()
    x = np.bincount(patients[positive], wins.mean(axis=1) - wins.mean(), 80)
    y = np.bincount(patients[negative], wins.mean(axis=0) - wins.mean(), 80)
    i10, i01, i = (len(set(own)) for own in (patients[positive], patients[negative], patients))
    s10, s01 = i10 / ((i10 - 1) * m) * x @ x, i01 / ((i01 - 1) * n) * y @ y
    s11 = i / (i - 1) * x @ y
    ranking = ranking_of(sample_of(scores, labels, patients))
    assert ranking.variance_of(ranking.area_influence()) == pytest.approx(
        s10 / m + s01 / n + 2 * s11 / (m * n)
    )


def test_the_interval_of_average_precision_follows_each_patients_pull_on_scikit_learns():
    scores, labels, patients = drawn(exams=1500, patients=150)
    value = metrics.average_precision_score(labels, scores)
    pulls = [
        metrics.average_precision_score(labels, scores, sample_weight=1 + 1e-6 * (patients == own))
        for own in range(150)
    ]
    error = np.linalg.norm((np.array(pulls) - value) / 1e-6)
    found = ranking_of(sample_of(scores, labels, patients)).average_precision()
    assert found.high - found.low == pytest.approx(2 * 1.98 * error, rel=0.01)


def test_repeating_every_exam_four_times_changes_no_interval():
    once = ranking_of(sample_of(*drawn()))
    repeated = ranking_of(sample_of(*(np.tile(own, 4) for own in drawn())))
    assert astuple(repeated.auc()) == pytest.approx(astuple(once.auc()))
    assert astuple(repeated.average_precision()) == pytest.approx(astuple(once.average_precision()))


def test_a_perfect_result_on_few_patients_is_not_certain():
    ranking = ranking_of(one_each(range(50), [0] * 45 + [1] * 5))
    seen = 0.025 ** (1 / 5)  # the exact lower end for five out of five
    assert astuple(ranking.auc()) == pytest.approx((1, seen + (1 - seen) / 2, 1))
    assert astuple(ranking.average_precision()) == pytest.approx((1, seen, 1))


def test_one_slip_claims_no_more_than_a_perfect_result():
    perfect = ranking_of(one_each(range(500), [0] * 480 + [1] * 20)).auc()
    nearly = ranking_of(one_each(range(500), [0] * 479 + [1, 0] + [1] * 19)).auc()
    assert nearly.low <= perfect.low < nearly.value < 1


def test_a_model_that_always_says_the_same_has_an_interval_around_chance():
    auc = ranking_of(one_each([1] * 20, [0, 1] * 10)).auc()
    assert auc.low < auc.value == 0.5 < auc.high


def test_one_patients_positive_exams_say_nothing_of_other_patients():
    sample = sample_of(np.arange(6.0), np.array([0, 0, 1, 0, 1, 1]), np.array([1, 2, 7, 3, 7, 7]))
    assert astuple(ranking_of(sample).auc()) == pytest.approx((8 / 9, 0, 1))


@pytest.mark.parametrize("labels", [[1, 1, -1], [0, 0, -1], [-1, -1, -1], [0, -1, 1]])
def test_without_both_classes_there_is_no_ranking(labels):
    assert ranking_of(one_each([0.1, 0.2, np.nan], labels)) is None


def test_a_long_curve_is_thinned_and_keeps_its_area():
    scores, labels, patients = drawn(exams=20_000, digits=9)
    curves = ranking_of(sample_of(scores, labels, patients)).curves()
    assert len(curves.sensitivity) <= 201
    assert metrics.auc(curves.false_alarms, curves.sensitivity) == pytest.approx(
        metrics.roc_auc_score(labels, scores), abs=0.001
    )


def test_intervals_hold_the_truth_where_those_that_ignore_patients_do_not():
    held = coverage(SETTINGS[1], rounds=300)
    assert held.pop("AUC, ignoring patients") < 0.9
    assert min(held.values()) > 0.91


@pytest.mark.full
@pytest.mark.parametrize("setting", SETTINGS, ids=lambda setting: setting.name)
def test_intervals_hold_the_truth_in_every_setting(setting):
    held = coverage(setting, rounds=2000)
    del held["AUC, ignoring patients"]
    assert min(held.values()) > 0.93
