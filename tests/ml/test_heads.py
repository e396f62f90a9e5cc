import itertools

import torch

from ml.heads import LstmHead
from ml.loss import cross_entropies
from ml.recipes import Recipe


@torch.no_grad()
def test_estimated_marginals_match_exact_enumeration():
    torch.manual_seed(0)
    head = LstmHead(6, [2, 0, 3, 1], Recipe(lstm_size=16))
    head.output.weight *= 8
    features = torch.randn(5, 6)
    exact = torch.zeros(5, 4)
    for outcome in itertools.product([0.0, 1.0], repeat=4):
        labels = torch.tensor(outcome).expand(5, 4)
        exact += (-cross_entropies(head(features, labels), labels).sum(1)).exp()[:, None] * labels
    assert (head.marginals(features, 2048) - exact).abs().max() < 0.01
    assert (head.greedy(features).sigmoid() - exact).abs().max() > 0.05
