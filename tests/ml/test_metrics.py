import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from ml import metrics


def test_metrics_match_hand_calculations():
    labels = np.array([[1, 0, 0], [0, 0, -1]], np.int8)
    probabilities = np.array([[0.8, 0.6, 0.0], [0.0, 0.0, 0.9]])
    assert metrics.dice(probabilities, labels) == pytest.approx(1.6 / (0.64 + 0.36 + 1))
    assert metrics.pess(probabilities, labels) == pytest.approx(((1 + 0.5) / 2 + 1) / 2)
    assert metrics.pcss(probabilities, labels) == 1
    assert metrics.finding_aucs(probabilities, labels) == [1, None, None]


def test_aucs_with_ties_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    labels = (random.random((200, 3)) < 0.3).astype(np.int8)
    scores = (random.random((200, 3)) + 0.3 * labels).round(1)
    assert metrics.finding_aucs(scores, labels) == pytest.approx(
        roc_auc_score(labels, scores, average=None)
    )
