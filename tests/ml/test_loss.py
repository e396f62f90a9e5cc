import numpy as np
import pytest
import torch

from ml.loss import cross_entropies, mean_loss


def test_the_weighted_loss_matches_a_hand_calculation_and_skips_masked_labels():
    labels, logits = torch.tensor([[1.0, 0, 0, -1]]), torch.tensor([[0.0, 0, 0, 50]])
    entropies = cross_entropies(logits, labels)
    assert mean_loss(entropies, labels, weighted=False) == pytest.approx(np.log(2))
    assert mean_loss(entropies, labels, weighted=True) == pytest.approx(
        (3 + 1.5 + 1.5) * np.log(2) / 3
    )
