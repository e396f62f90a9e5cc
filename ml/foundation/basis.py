"""The leading principal components of one view's features. Finding them takes no labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ml.manifest import Rows

COMPONENTS = 1024
SAMPLE_VALUES = 42_000_000  # They are found in a sample of at most this many numbers,
SAMPLE_EXAMS = 3000  # and of at most this many exams.
# An encoder's strongest directions are not the findings'. A power of 0.5 would level them all.
WHITENING, VARIANCE_FLOOR = 0.2, 0.05
# The outer regions are mostly shoulders, markers and air.
EDGE_WEIGHT, LEAST_GRID_WITH_EDGES = 0.5, 4

Read = Callable[[Rows], Tensor]  # the features of these exams, as float32


class Layout(NamedTuple):
    """An image's features are channels x grid x grid, flattened."""

    channels: int
    grid: int

    @property
    def width(self) -> int:
        return self.channels * self.grid**2


class Basis(NamedTuple):
    """An exam's components are (features - centre) @ axes. Their mean square length is near 1."""

    centre: Tensor
    axes: Tensor  # features x components


def find_basis(read: Read, layout: Layout, shuffled: Rows) -> Basis:
    size = min(SAMPLE_EXAMS, SAMPLE_VALUES // layout.width)
    sample = read(np.sort(shuffled[:size]))
    centre = sample.mean(dim=0)
    sample -= centre
    mixing, weights = _channel_mixing(sample, layout), _region_weights(layout.grid)

    def balance(vectors: Tensor) -> None:
        """In place. It is symmetric, so it also takes an axis back to the features."""
        for vector in vectors.unflatten(1, (layout.channels, -1)):
            vector.copy_(mixing @ vector * weights)

    balance(sample)
    products = sample @ sample.T
    mean_square = products.diag().mean().clamp(min=1e-12)
    variances, vectors = torch.linalg.eigh(products / mean_square)
    kept = max(1, min(COMPONENTS, int((variances > 1e-3).sum())))
    axes = (vectors[:, -kept:] / variances[-kept:].clamp(min=1e-3).sqrt()).T @ sample
    balance(axes)
    return Basis(centre, axes.div_(mean_square).T)


def _channel_mixing(centred: Tensor, layout: Layout) -> Tensor:
    scatter = torch.zeros(layout.channels, layout.channels)
    for regions in centred.unflatten(1, (layout.channels, -1)):
        scatter.addmm_(regions, regions.T)
    variances, vectors = torch.linalg.eigh(scatter)
    relative = variances.clamp(min=0) / variances.mean().clamp(min=1e-12)
    return vectors * (relative + VARIANCE_FLOOR) ** -WHITENING @ vectors.T


def _region_weights(grid: int) -> Tensor:
    along = torch.ones(grid)
    if grid >= LEAST_GRID_WITH_EDGES:
        along[[0, -1]] = EDGE_WEIGHT
    return along.outer(along).flatten()
