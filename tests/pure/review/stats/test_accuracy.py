import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from review.stats.accuracy import accuracy_of, aid_changes

NAN = np.nan


def test_accuracy_and_the_aids_changes_match_a_hand_count():
    truth = np.array([1, 1, 0, 0, NAN])
    row = accuracy_of("a", np.array([1, 0, 0, NAN, 1]), truth)
    assert (row.sensitivity, row.specificity, row.specificity_cases) == (0.5, 1, 1)
    unaided, aided = np.array([[0.0, 1, 0, 1, 0]]).T, np.array([[1, 1, 1, 0, 1.0]]).T
    assert aid_changes(unaided, aided, truth).model_dump() == {
        "answers": 5,
        "changed": 4,
        "better": 2,
        "worse": 1,
    }


def test_the_interval_is_wilsons_as_statsmodels_has_it():
    row = accuracy_of("a", np.array([1.0] * 9 + [0]), np.ones(10))
    assert row.sensitivity_interval == pytest.approx(proportion_confint(9, 10, method="wilson"))
