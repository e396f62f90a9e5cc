import numpy as np
import pytest
from sklearn.metrics import roc_curve

from validation.scores import run_scores


def test_the_threshold_is_that_of_the_best_point_on_the_roc_curve():
    random = np.random.default_rng(1)
    positive = random.random(300) < 0.2
    scores = (random.normal(size=300) + positive).round(1)
    threshold = run_scores.youden_threshold(scores, positive)
    false_rate, true_rate, _ = roc_curve(positive, scores)
    called = scores >= threshold
    assert called[positive].mean() - called[~positive].mean() == pytest.approx(
        (true_rate - false_rate).max()
    )
