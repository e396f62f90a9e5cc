"""Scoring exams, and showing where in the images a score comes from."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from ml.augment import scoring_input
from ml.devices import mixed_precision
from ml.heads import IndependentHead, LstmHead
from ml.loading import Batch, Loader
from ml.loss import cross_entropies
from ml.manifest import Rows
from ml.nets import Net, pooled
from ml.recipes import Recipe
from ml.scores import Floats, Scores


def feature_maps(
    net: Net, recipe: Recipe, loader: Loader, rows: Rows
) -> Iterator[tuple[Batch, list[Tensor]]]:
    net.eval()
    size = recipe.batch_size
    for batch in loader.batches(rows[start : start + size] for start in range(0, len(rows), size)):
        with torch.no_grad(), mixed_precision(loader.device):
            maps = net.maps(scoring_input(batch, recipe, loader))
        yield batch, maps


@torch.no_grad()
def score_exams(
    net: Net,
    recipe: Recipe,
    loader: Loader,
    rows: Rows,
    progress: Callable[[float], None] = lambda share: None,
) -> Scores:
    parts: list[list[Floats]] = []
    for batch, maps in feature_maps(net, recipe, loader, rows):
        progress(len(parts) * recipe.batch_size / len(rows))
        parts.append(head_outputs(net.head, pooled(maps), batch.labels, recipe.marginal_samples))
    return joined_scores(rows, parts)


def head_outputs(
    head: IndependentHead | LstmHead, features: Tensor, labels: Tensor, samples: int
) -> list[Floats]:
    """One batch's part of each array of `Scores`."""
    nothing = torch.zeros_like(labels)
    outputs = (
        head.marginals(features, samples),
        head.greedy(features).sigmoid(),
        cross_entropies(head(features, labels), labels),
        (-cross_entropies(head(features, nothing), nothing).sum(dim=1)).exp(),
    )
    return [output.cpu().numpy() for output in outputs]


def joined_scores(rows: Rows, parts: list[list[Floats]]) -> Scores:
    return Scores(rows, *(np.concatenate(column) for column in zip(*parts, strict=True)))


def heat_maps(net: Net, recipe: Recipe, loader: Loader, rows: Rows) -> Floats:
    """Class-activation maps of the central patch: exams x findings x views x height x width.

    A map's weight is the gradient of the finding's logit with respect to its pooled feature.
    For the independent head that is the last layer's weight, as in TextRay's Figure 5.
    """
    parts = []
    for _, maps in feature_maps(net, recipe, loader, rows):
        features = pooled(maps).requires_grad_()
        logits = net.head.greedy(features).sum(dim=0)
        gradients = [torch.autograd.grad(logit, features, retain_graph=True)[0] for logit in logits]
        weights = torch.stack(gradients, dim=1).view(len(features), len(logits), len(maps), -1)
        heat = torch.einsum("efvc,evchw->efvhw", weights, torch.stack(maps, dim=1).float())
        parts.append(heat.cpu().numpy())
    return np.concatenate(parts)
