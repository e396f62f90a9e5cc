"""The labels that a model doubts most. Its scores must be of exams that it did not train on."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ml.manifest import Rows
from ml.scores import Floats


def rank_suspects(probabilities: Floats, labels: NDArray[np.int8], most: int) -> tuple[Rows, Rows]:
    """Rows and columns, from the label that is likeliest to be wrong.

    Suppose that a labeller misses one share of every finding's cases, and invents as many. The odds
    that an absent label is wrong then go with the model's odds of the finding. Those of a present
    one go with how far its odds are below the finding's usual odds, so that a label is not doubted
    only because its finding is rare.
    """
    log_odds = special.logit(np.clip(probabilities.astype(float), 1e-9, 1 - 1e-9))
    usual = np.log(((labels == 1).sum(axis=0) + 0.5) / ((labels == 0).sum(axis=0) + 0.5))
    doubt = np.where(labels == 1, usual - log_odds, log_odds)
    rows, columns = np.nonzero(labels >= 0)
    order = np.argsort(-doubt[rows, columns], kind="stable")[:most]
    return rows[order], columns[order]
