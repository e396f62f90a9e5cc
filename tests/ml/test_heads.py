import itertools

import pytest
import torch

from ml.heads import LstmHead
from ml.loss import cross_entropies
from ml.presets import PRESETS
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


@torch.no_grad()
def test_a_short_runs_lstm_starts_at_each_findings_own_prevalence():
    prevalences = torch.tensor([0.2, 0.001, 0.05])
    head = LstmHead(6, [1, 2, 0], PRESETS["quick-lstm"].recipe)
    head.start_at(prevalences.logit())
    assert head.marginals(torch.zeros(1, 6), 8)[0].tolist() == pytest.approx(prevalences, rel=1e-4)


def test_the_papers_lstm_has_no_shortcut():
    assert LstmHead(6, [0, 1], PRESETS["yao-b1"].recipe).linear is None
