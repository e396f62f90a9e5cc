"""One view's linear scores, by ridge regression, with cross-validation at no further reading.

Each fold's sums of products, of the features' principal components and the labels, give its model
under every penalty.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ml.foundation.basis import Basis, Read
from ml.foundation.precision import fast_products
from ml.foundation.selection import Judge, blend_of_best
from ml.manifest import Rows

CHUNK_VALUES = 8_000_000
# For features whose mean square length is 1.
PENALTIES = (0.3, 1.0, 2.5, 5.0, 10.0, 25.0, 100.0)
SHARING = (0.0, 0.3, 1.0, 2.0)


@dataclass
class ViewFit:
    centre: Tensor  # features
    weights: Tensor  # features x findings; scores are (features - centre) @ weights
    out_of_fold: Tensor  # exams x findings
    penalty: float


@dataclass
class Sums:
    """Over some exams, of components z and labels y. `known` is 0 where y is masked."""

    exams: Tensor
    z: Tensor
    zz: Tensor
    zy: Tensor
    z_known: Tensor
    yy: Tensor
    y_known: Tensor
    known_known: Tensor

    @classmethod
    def of(cls, z: Tensor, labels: Tensor) -> "Sums":
        y, known = (labels == 1).float(), (labels >= 0).float()
        products = (z.T @ z, z.T @ y, z.T @ known, y.T @ y, y.T @ known, known.T @ known)
        return cls(*(each.double() for each in (torch.tensor(len(z)), z.sum(0), *products)))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(value + getattr(other, name) for name, value in vars(self).items()))

    def __sub__(self, other: "Sums") -> "Sums":
        return Sums(*(value - getattr(other, name) for name, value in vars(self).items()))


class Regression:
    """Of standardised labels on the components. A masked label counts as the finding's mean."""

    def __init__(self, sums: Sums) -> None:
        exams = sums.exams.clamp(min=1)
        prevalence = sums.yy.diag() / sums.known_known.diag().clamp(min=1)
        mixed = sums.y_known * prevalence
        scatter = sums.yy - mixed - mixed.T + sums.known_known * prevalence.outer(prevalence)
        # The added case keeps a finding with one or two positives from seeming well correlated.
        spread = (scatter.diag() + 1).sqrt()
        self.correlations = (scatter / spread.outer(spread)).fill_diagonal_(0).float()
        self._targets = ((sums.zy - sums.z_known * prevalence) * exams.sqrt() / spread).float()
        self._scatter = (sums.zz - sums.z.outer(sums.z) / exams).float()

    def solve(self, penalty: float) -> Tensor:
        ridged = self._scatter + penalty * torch.eye(len(self._scatter))
        return torch.cholesky_solve(self._targets, torch.linalg.cholesky(ridged))

    def shared(self, values: Tensor, sharing: float) -> Tensor:
        """Each finding borrows from the others, as far as their labels go with its own."""
        return values + sharing * values @ self.correlations


def fit_view(
    read: Read,
    basis: Basis,
    labels: NDArray[np.int8],
    folds: Rows,
    progress: Callable[[float], None],
) -> ViewFit:
    """`read` takes places in `labels`. `folds` numbers each exam's fold."""
    width, kept = basis.axes.shape
    components = torch.empty(len(labels), kept, dtype=torch.float16)
    members = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    sums, done = [], 0
    for rows in members:
        own = None
        for chunk in chunks(rows, width):
            progress(done / len(labels))
            with fast_products(components.device):
                components[chunk] = (read(chunk).sub_(basis.centre) @ basis.axes).half()
            part = Sums.of(components[chunk].float(), torch.from_numpy(labels[chunk]))
            own = own + part if own else part
            done += len(chunk)
        assert own
        sums.append(own)
    whole = sum(sums[1:], sums[0])
    regressions = [Regression(whole - own) for own in sums]

    penalty, sharing = _choose(components, labels, members, regressions)
    out_of_fold = torch.empty(labels.shape)
    for rows, regression in zip(members, regressions, strict=True):
        weights = regression.shared(regression.solve(penalty), sharing)
        for chunk in chunks(rows, width):
            out_of_fold[chunk] = components[chunk].float() @ weights
    final = Regression(whole)
    weights = basis.axes @ final.shared(final.solve(penalty), sharing)
    return ViewFit(basis.centre, weights, out_of_fold, penalty)


def chunks(rows: Rows, width: int) -> list[Rows]:
    size = max(1, CHUNK_VALUES // width)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _choose(
    components: Tensor, labels: NDArray[np.int8], members: list[Rows], regressions: list[Regression]
) -> tuple[float, float]:
    """The penalty and the sharing whose out-of-fold scores are best."""
    judge = Judge(labels)
    judged = [np.intersect1d(rows, judge.rows) for rows in members]
    order = np.argsort(np.concatenate(judged))
    merits = {}
    for penalty in PENALTIES:
        plain = [
            components[rows].float() @ regression.solve(penalty)
            for rows, regression in zip(judged, regressions, strict=True)
        ]
        for sharing in SHARING:
            scores = [
                regression.shared(own, sharing)
                for own, regression in zip(plain, regressions, strict=True)
            ]
            merits[penalty, sharing] = judge.merit(torch.cat(scores)[order].numpy())
    penalties, sharings = zip(*merits, strict=True)
    reached = list(merits.values())
    log_penalty = blend_of_best([math.log(each) for each in penalties], reached)
    return math.exp(log_penalty), blend_of_best(sharings, reached)
