import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss

from tests.pure.validation.stats.exams import one_each
from validation.stats.calibration import calibration_of


def test_the_tenths_and_the_brier_score_are_scikit_learns():
    random = np.random.default_rng(0)
    scores = random.random(1000)
    labels = (random.random(1000) < scores**2).astype(int)
    found = calibration_of(one_each(scores, labels))
    observed, predicted = calibration_curve(labels, scores, n_bins=10, strategy="quantile")
    assert [each.observed.value for each in found.bins] == pytest.approx(observed)
    assert [each.predicted for each in found.bins] == pytest.approx(predicted)
    assert found.brier == pytest.approx(brier_score_loss(labels, scores))


def test_exams_with_one_score_stay_together():
    found = calibration_of(one_each([0.1] * 30 + [0.9] * 10, [0, 1] * 20))
    assert [each.exams for each in found.bins] == [30, 10]
