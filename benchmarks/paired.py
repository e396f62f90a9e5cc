"""Bootstrap intervals of a mean AUC. Models that share their resamples can be subtracted."""

import numpy as np


def patient_resamples(patients, count=1000):
    """How often each resample holds each exam. The first is the sample itself."""
    distinct, places = np.unique(patients, return_inverse=True)
    chances = np.full(len(distinct), 1 / len(distinct))
    drawn = np.random.default_rng(0).multinomial(len(distinct), chances, count)
    return np.vstack([np.ones(len(distinct)), drawn])[:, places]


def mean_auc(scores, truth, resamples):
    """For each resample, over the findings of which it has positives."""
    areas = []
    for own, present in zip(scores.T, truth.T, strict=True):
        order = np.flatnonzero(~present)[np.argsort(own[~present])]
        below = np.pad(resamples[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
        beaten = sum(
            below[:, own[order].searchsorted(own[present], side)] for side in ("left", "right")
        )
        positives = resamples[:, present]
        with np.errstate(invalid="ignore"):
            areas.append((beaten / 2 * positives).sum(1) / positives.sum(1) / below[:, -1])
    return np.nanmean(areas, axis=0)


def interval(values):
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return f"{values[0]:.3f} ({low:.3f} to {high:.3f})"
