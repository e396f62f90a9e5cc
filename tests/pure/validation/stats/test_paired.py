from dataclasses import astuple

import numpy as np
import pytest

from ml.roc import paired_test
from tests.pure.validation.stats.exams import drawn
from validation.stats.paired import compare


def two_models(exams=300):
    first, labels, patients = drawn(exams=exams)
    return first, first + np.random.default_rng(5).normal(size=exams), labels, patients


def test_with_one_exam_each_it_is_delongs_paired_test():
    first, second, labels, _ = two_models(5000)
    expected = paired_test(first, second, labels == 1)
    found = compare((first, second), (0, 0), labels, np.arange(5000)).auc
    assert astuple(found)[:3] == pytest.approx(
        (expected.difference, expected.low, expected.high), abs=2e-5
    )
    assert np.log(found.p) == pytest.approx(np.log(expected.p), rel=0.02)


def test_repeating_every_exam_four_times_changes_no_difference():
    def differences(first, second, labels, patients):
        both = compare((first, second), (0.5, 0.4), labels, patients)
        own = both.auc, both.sensitivity.difference, both.specificity.difference
        return np.array([astuple(each) for each in own])

    repeated = differences(*(np.tile(own, 4) for own in two_models()))
    assert repeated == pytest.approx(differences(*two_models()))


def test_only_exams_that_both_have_scored_count_and_each_keeps_its_threshold():
    first = np.array([0.9, 0.2, 0.8, 0.1, 0.6, np.nan])
    second = np.array([90, 70, np.nan, 10, 20, 99])
    both = compare((first, second), (0.5, 50), np.array([1, 1, 1, 0, 0, 0]), np.arange(6))
    assert (both.exams, both.positives, both.first_auc.value, both.second_auc.value) == (
        4,
        2,
        0.75,
        1,
    )
    assert (both.sensitivity.first, both.sensitivity.second) == (0.5, 1)
    assert (both.specificity.first, both.specificity.second) == (0.5, 1)


def test_agreeing_on_a_few_patients_does_not_prove_two_models_equal():
    scores, labels = np.arange(8.0), np.array([0, 0, 0, 0, 1, 1, 1, 1])
    both = compare((scores, scores), (4, 4), labels, np.arange(8))
    for gap in (both.auc, both.sensitivity.difference):
        assert (gap.value, gap.p) == (0, 1)
        assert gap.high > 0.1
