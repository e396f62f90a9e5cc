"""Fitting the head: each view alone, then their sum, its scale, and the LSTM if there is one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import special
from torch import Tensor

from ml.cache import Keys
from ml.calibration import fit_calibration
from ml.foundation.basis import Layout, find_basis
from ml.foundation.dependencies import fit_lstm
from ml.foundation.head import FeatureHead
from ml.foundation.ridge import fit_view
from ml.foundation.selection import Judge, blend_of_best, patient_folds
from ml.heads import LstmHead
from ml.manifest import Manifest, Rows
from ml.recipes import Recipe
from ml.sampling import enriched_subset
from ml.scores import Floats

# A lateral says less than a frontal. Fitted together, its noise costs more than it adds.
LATERAL_SHARES = (0.0, 0.2, 0.4, 0.7, 1.0, 2.0, 5.0)
SCALED_ON = 20_000

ReadFeatures = Callable[[Keys], Tensor]


@dataclass
class Fit:
    head: FeatureHead
    rows: Rows  # the training exams
    evidence: Tensor  # of each, out of fold
    folds: int
    penalty: float  # the frontal's


def fit_head(
    recipe: Recipe,
    manifest: Manifest,
    order: Sequence[int],
    read: ReadFeatures,
    layout: Layout,
    progress: Callable[[float], None],
) -> Fit:
    """Only the training exams are looked at."""
    torch.manual_seed(recipe.seed)
    rows = manifest.labelled("train")
    labels = manifest.labels[rows]
    folds = patient_folds(manifest.patients[rows], recipe.folds, recipe.seed)
    head = FeatureHead(recipe, order, layout.width)

    def fit_one(view: int) -> tuple[Tensor, float]:
        keys = manifest.images[rows, view]
        having = np.flatnonzero(keys != b"")
        evidence = torch.zeros(labels.shape)
        if not len(having):
            return evidence, 0

        def read_own(places: Rows) -> Tensor:
            return read(keys[having[places]])

        fit = fit_view(
            read_own,
            # Keys are hashes, so their order is random, and new exams hardly change it.
            find_basis(read_own, layout, np.argsort(keys[having], kind="stable")),
            labels[having],
            folds[having],
            lambda share: progress((view + share) / recipe.view_count),
        )
        head.centres[view], head.weights[view] = fit.centre, fit.weights
        evidence[having] = fit.out_of_fold
        return evidence, fit.penalty

    evidence, penalty = fit_one(0)
    if recipe.view_count == 2:
        lateral, _ = fit_one(1)
        shares = _lateral_shares(evidence, lateral, labels)
        head.weights[1] *= shares
        evidence += shares * lateral
    scale = 1 / _spread(evidence)
    head.weights *= scale
    evidence *= scale

    _fit_logits(head, evidence, labels)
    if isinstance(head.decoder, LstmHead):
        fit_lstm(head.decoder, evidence, torch.from_numpy(labels).float(), folds == 0)
    return Fit(head, rows, evidence, len(np.unique(folds)), penalty)


def _spread(evidence: Tensor) -> Tensor:
    """For each finding; 1 if it has no evidence, as when no exam has the finding."""
    spread = evidence.square().mean(dim=0).sqrt()
    return torch.where(spread > 1e-6, spread, 1)


def _lateral_shares(frontal: Tensor, lateral: Tensor, labels: NDArray[np.int8]) -> Tensor:
    """What to multiply each finding's lateral evidence by."""
    judge = Judge(labels)
    # The views may have other penalties, which put their evidence on other scales.
    level = _spread(frontal) / _spread(lateral)

    def merit(share: float) -> float:
        return judge.merit((frontal[judge.rows] + share * level * lateral[judge.rows]).numpy())

    return blend_of_best(LATERAL_SHARES, [merit(share) for share in LATERAL_SHARES]) * level


@torch.no_grad()
def _fit_logits(head: FeatureHead, evidence: Tensor, labels: NDArray[np.int8]) -> None:
    sample = enriched_subset(labels, np.arange(len(labels)), SCALED_ON, 0)
    as_probabilities: Floats = special.expit(evidence[sample].double().numpy())
    slopes, intercepts = fit_calibration(as_probabilities, labels[sample])
    head.linear.weight.copy_(torch.tensor(slopes).diag())
    head.linear.bias.copy_(torch.tensor(intercepts))
