"""How tagging covers reports: the order that covers fastest, and TextRay's Figure 3."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Mask = NDArray[np.bool_]
Places = NDArray[np.int64]
RARE_BELOW = 0.01  # of exams
CURVE_POINTS = 120


def covering_order(links: sparse.csr_array, undecided: Mask, lift: NDArray[np.floating]) -> Places:
    """The undecided columns, greedily by how nearly each completes the exams that contain it."""
    columns = np.flatnonzero(undecided)
    left = links[:, columns].astype(np.float32)
    order = [np.empty(0, np.int64)]
    ranked = 0
    while len(columns):
        missing = np.diff(left.indptr)
        left, missing = left[missing > 0], missing[missing > 0]
        gain = (left.T @ (1 / missing.astype(np.float32) ** 2)) * lift[columns]
        # Exact at the head of the queue. Further down, where it will be ranked again before
        # anyone gets there, longer and longer strides keep the time near-linear.
        stride = max(1, ranked // (25 if ranked < 2000 else 4), len(columns) // 5000)
        best = np.argsort(-gain, kind="stable")[:stride]
        order.append(columns[best])
        ranked += len(best)
        kept = np.delete(np.arange(len(columns)), best)
        columns, left = columns[kept], left[:, kept]
    return np.concatenate(order)


def rarity_lift(links: sparse.csr_array, suggested: sparse.csr_array) -> NDArray[np.floating]:
    """From 1 to 2 for each sentence, by the rarest finding that is suggested for it."""
    prevalence = ((links @ suggested) > 0).sum(axis=0) / max(links.shape[0], 1)
    rarity = np.clip(1 - prevalence / RARE_BELOW, 0, 1)
    return 1 + suggested.multiply(rarity).tocsr().max(axis=1).toarray()


def steps_to_cover(links: sparse.csr_array, order: Places) -> Places:
    """For each exam, ascending, how many of `order` must be decided before it is covered."""
    step = np.zeros(links.shape[1], np.int64)
    step[order] = np.arange(1, len(order) + 1)
    if not links.nnz:
        return np.zeros(0, np.int64)
    return np.sort(np.maximum.reduceat(step[links.indices], links.indptr[:-1]))


def curve(steps: Places, first: int, last: int) -> list[list[int]]:
    """Sentences decided, and exams covered by then."""
    decided = np.unique(np.linspace(first, last, CURVE_POINTS).round().astype(int))
    return [decided.tolist(), np.searchsorted(steps, decided, side="right").tolist()]
