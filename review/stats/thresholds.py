"""The threshold at which a model agrees most with validation cases."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


def best_threshold(scores: Floats, present: Floats, weights: Floats) -> float:
    """`present` is the share of opinions that call each case positive. A score at or above
    the threshold is a positive call; it lies midway between the two scores that it parts."""
    levels, level = np.unique(scores, return_inverse=True)
    gains = np.bincount(level, weights * (2 * present - 1))
    # Calling the cases from each level upwards, or none.
    totals = np.append(np.cumsum(gains[::-1])[::-1], 0)
    edges = np.concatenate([[0], levels, [1]])
    best = int(totals.round(9).argmax())
    return float((edges[best] + edges[best + 1]) / 2)


def weights_for_share(positive: NDArray[np.bool_], share: float) -> Floats:
    """Weights under which positives make up `share`. At 1% prevalence "never" would win."""
    return np.where(
        positive, share / max(positive.sum(), 1), (1 - share) / max((~positive).sum(), 1)
    )
