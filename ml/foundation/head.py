"""The trained part of a run on features: each view's weights, and perhaps an LSTM after them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ml.heads import IndependentHead, LstmHead
from ml.manifest import Rows
from ml.predict import head_outputs, joined_scores
from ml.recipes import Recipe
from ml.scores import Scores

SCORED_TOGETHER = 256


class FeatureHead(nn.Module):
    centres: Tensor  # views x features
    weights: Tensor  # views x features x findings

    def __init__(self, recipe: Recipe, order: Sequence[int], width: int) -> None:
        super().__init__()
        findings = len(order)
        self.register_buffer("centres", torch.zeros(recipe.view_count, width))
        self.register_buffer("weights", torch.zeros(recipe.view_count, width, findings))
        self.decoder: IndependentHead | LstmHead = (
            LstmHead(findings, order, replace(recipe, lstm_shortcut=True))
            if recipe.head == "lstm"
            else IndependentHead(findings, findings)
        )
        self._samples = recipe.marginal_samples

    @property
    def linear(self) -> nn.Linear:
        """From evidence to logits."""
        assert self.decoder.linear
        return self.decoder.linear

    def evidence(self, view: int, features: Tensor) -> Tensor:
        """For each finding. An exam's is the sum over the views that it has."""
        return (features - self.centres[view]) @ self.weights[view]

    @torch.no_grad()
    def scores(
        self, rows: Rows, evidence: Tensor, labels: NDArray[np.int8], with_lstm: bool = True
    ) -> Scores:
        decoder = self.decoder
        if not with_lstm:
            decoder = IndependentHead(self.linear.in_features, self.linear.out_features)
            decoder.linear = self.linear
        truths = torch.from_numpy(labels).float()
        parts = zip(evidence.split(SCORED_TOGETHER), truths.split(SCORED_TOGETHER), strict=True)
        return joined_scores(rows, [head_outputs(decoder, *part, self._samples) for part in parts])

    def heat(self, view: int, features: Tensor, grid: int) -> Tensor:
        """Exams x findings x grid x grid: each region's part of the evidence. They add up to it."""
        centred = (features - self.centres[view]).unflatten(1, (-1, grid, grid))
        weights = self.weights[view].unflatten(0, (-1, grid, grid))
        return torch.einsum("echw,chwf->efhw", centred, weights)
