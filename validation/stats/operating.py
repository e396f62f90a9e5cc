"""What a model does at one threshold. A score at or above it is an alert."""

from dataclasses import dataclass

import numpy as np

from validation.stats.intervals import Estimate, share
from validation.stats.samples import Mask, Sample


@dataclass(frozen=True)
class OperatingPoint:
    """The counts are of exams as they are. The shares are weighted, and None if undefined."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    sensitivity: Estimate | None
    specificity: Estimate | None
    ppv: Estimate | None
    npv: Estimate | None
    alerts: Estimate | None  # as a share of exams


def is_alert(scores: np.ndarray, threshold: float) -> Mask:
    """In the scores' own precision, so that a score of 0.7 meets a threshold of 0.7."""
    return scores >= scores.dtype.type(threshold)


def operating_point(sample: Sample, threshold: float) -> OperatingPoint:
    # The scores rise, so the alerts are the last exams.
    first_alert = len(sample) - np.count_nonzero(is_alert(sample.scores, threshold))
    counts, sums = [], []
    for part in (slice(first_alert, None), slice(first_alert)):
        for chosen in (sample.truth[part], ~sample.truth[part]):
            patients, weights = sample.patients[part][chosen], sample.weights[part][chosen]
            counts.append(len(patients))
            sums.append(np.bincount(patients, weights, len(sample)).astype(float, copy=False))
    found, false_alarms, missed, cleared = sums
    return OperatingPoint(
        true_positives=counts[0],
        false_positives=counts[1],
        false_negatives=counts[2],
        true_negatives=counts[3],
        sensitivity=share(found, missed, sample.heaviest),
        specificity=share(cleared, false_alarms, sample.heaviest),
        ppv=share(found, false_alarms, sample.heaviest),
        npv=share(cleared, missed, sample.heaviest),
        alerts=share(found + false_alarms, missed + cleared, sample.heaviest),
    )


def share_of(sample: Sample, chosen: Mask) -> Estimate | None:
    weights = sample.weights * chosen
    hits, misses = sample.by_patient(weights), sample.by_patient(sample.weights - weights)
    return share(hits, misses, sample.heaviest)
