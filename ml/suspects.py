"""The labels that a model doubts most. Its scores must be of exams that it did not train on."""

import numpy as np
from numpy.typing import NDArray

from ml.manifest import Rows
from ml.scores import Floats


def rank_suspects(probabilities: Floats, labels: NDArray[np.int8], most: int) -> tuple[Rows, Rows]:
    """Rows and columns, from the label that the model finds least likely."""
    likelihood = np.where(labels == 1, probabilities, 1 - probabilities)
    rows, columns = np.nonzero(labels >= 0)
    order = np.argsort(likelihood[rows, columns], kind="stable")[:most]
    return rows[order], columns[order]
