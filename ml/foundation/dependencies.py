"""Teaching the LSTM how labels go together, on top of the independent scores."""

import copy
import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ml.heads import LstmHead
from ml.loss import cross_entropies

BATCH_SIZE = 128
LEARNING_RATE = 0.01
MOST_UPDATES = 1500
UPDATES_BETWEEN_CHECKS = 20
PATIENCE = 4  # checks without a better loss
CHECKED_EXAMS = 4000


def fit_lstm(head: LstmHead, evidence: Tensor, labels: Tensor, held_out: NDArray[np.bool_]) -> None:
    """It starts as the independent head, and stays so unless the held-out exams gain.

    `evidence` must be out of fold, as that of a new exam will be.
    """
    learning = torch.from_numpy(np.flatnonzero(~held_out))
    checked = torch.from_numpy(np.flatnonzero(held_out)[:CHECKED_EXAMS])
    if not (len(learning) and len(checked)):
        return

    def loss_on(rows: Tensor) -> Tensor:
        return cross_entropies(head(evidence[rows], labels[rows]), labels[rows]).sum(dim=1).mean()

    trained = [weight for name, weight in head.named_parameters() if not name.startswith("linear")]
    optimiser = torch.optim.Adam(trained, LEARNING_RATE)
    best, lowest, waited = copy.deepcopy(head.state_dict()), math.inf, 0
    for _ in range(MOST_UPDATES // UPDATES_BETWEEN_CHECKS):
        with torch.no_grad():
            loss = loss_on(checked).item()
        if loss < lowest:
            best, lowest, waited = copy.deepcopy(head.state_dict()), loss, 0
        elif (waited := waited + 1) == PATIENCE:
            break
        for _ in range(UPDATES_BETWEEN_CHECKS):
            optimiser.zero_grad()
            loss_on(learning[torch.randint(len(learning), (BATCH_SIZE,))]).backward()
            optimiser.step()
    head.load_state_dict(best)
