"""Whether probabilities can be taken at their word."""

import itertools
from dataclasses import dataclass

import numpy as np

from validation.stats.intervals import Estimate
from validation.stats.operating import share_of
from validation.stats.samples import Sample

BINS = 10


@dataclass(frozen=True)
class Bin:
    exams: int
    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class Calibration:
    brier: float
    predicted: float  # the mean probability, to set beside the prevalence
    bins: list[Bin]  # tenths by score, or fewer, since exams with one score stay together


def calibration_of(sample: Sample) -> Calibration | None:
    if not len(sample):
        return None
    passed = np.cumsum(sample.weights)
    tenths = np.searchsorted(passed, passed[-1] * np.arange(BINS) / BINS, "right")
    starts = np.unique(np.searchsorted(sample.scores, sample.scores[tenths]))
    bins = []
    for start, end in itertools.pairwise([*starts, len(sample)]):
        part = sample.at(slice(start, end))
        if observed := share_of(part, part.truth):
            bins.append(Bin(len(part), _mean(part, part.scores), observed))
    errors = sample.scores.astype(float) - sample.truth
    return Calibration(_mean(sample, errors**2), _mean(sample, sample.scores), bins)


def _mean(sample: Sample, values: np.ndarray) -> float:
    return float(np.average(values, weights=sample.weights))
