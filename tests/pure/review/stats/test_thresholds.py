import numpy as np
import pytest

from review.stats.thresholds import best_threshold, weights_for_share


def test_weighting_to_the_evaluation_set_keeps_never_from_winning():
    scores = np.array([0.1] * 90 + [0.6] * 9 + [0.6])
    positive = np.arange(100) == 99
    assert best_threshold(scores, positive * 1.0, np.ones(100)) > 0.6
    assert best_threshold(
        scores, positive * 1.0, weights_for_share(positive, 0.5)
    ) == pytest.approx(0.35)
