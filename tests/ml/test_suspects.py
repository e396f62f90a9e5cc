import numpy as np

from ml.manifest import MASKED
from ml.suspects import rank_suspects


def test_a_label_is_doubted_for_its_image_and_not_for_its_findings_rarity():
    labels = np.zeros((1000, 2), np.int8)
    labels[:200, 0] = labels[0, 1] = 1
    probabilities = np.where(labels, 0.6, 0.1)
    probabilities[:, 1] = 0.0015  # The model knows only that this finding is rare.
    probabilities[5, 0] = 0.01  # odds of 1 to 99, where 1 to 4 is usual: 25 times lower
    probabilities[500, 0] = 0.9  # odds of 9
    probabilities[600, 0], labels[600, 0] = 1, MASKED
    rows, columns = rank_suspects(probabilities, labels, most=2)
    assert (rows.tolist(), columns.tolist()) == ([5, 500], [0, 0])
