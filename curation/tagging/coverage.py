"""How tagging covers reports: the order that covers fastest, and TextRay's Figure 3."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Mask = NDArray[np.bool_]
Places = NDArray[np.int64]
RARE_BELOW = 0.01  # of exams
CURVE_POINTS = 120


def covering_order(
    links: sparse.csr_array, undecided: Mask, lift: NDArray[np.floating], most: int | None = None
) -> Places:
    """The undecided columns, greedily by how nearly each completes the exams that contain it.

    Only the first `most` are worked out, if it is given.
    """
    columns = np.flatnonzero(undecided)
    by_exam = links[:, columns]
    by_sentence = by_exam.tocsc()
    missing = np.diff(by_exam.indptr).astype(np.int64)
    gain = by_exam.T @ _worth(missing)
    lift = lift[columns]
    wanted = len(columns) if most is None else min(most, len(columns))
    order = [np.empty(0, np.int64)]
    ranked = 0
    while ranked < wanted:
        best = _largest(gain * lift, _stride(ranked, len(columns) - ranked))
        order.append(columns[best])
        ranked += len(best)
        # Only the exams that contain these sentences change their worth to the others.
        exams, taken = np.unique(by_sentence[:, best].indices, return_counts=True)
        gain += by_exam[exams].T @ (_worth(missing[exams] - taken) - _worth(missing[exams]))
        missing[exams] -= taken
        gain[best] = -np.inf
    return np.concatenate(order)[:wanted]


def _worth(missing: Places) -> NDArray[np.float64]:
    """What an exam with so many undecided sentences adds to the gain of each of them."""
    return (missing > 0) / np.maximum(missing, 1) ** 2


def _stride(ranked: int, left: int) -> int:
    """One at a time at the head of the queue. The rest is ranked again before anyone gets there."""
    growing = ranked // 25 if ranked < 2000 else ranked // 4
    return min(max(1, growing, left // 5000), left)


def _largest(values: NDArray[np.floating], count: int) -> Places:
    """Their places, from the largest. Of equal values the first goes first."""
    values = values.round(6)  # Sums that are equal must not differ by their order of adding.
    candidates = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return candidates[np.argsort(-values[candidates], kind="stable")[:count]]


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
