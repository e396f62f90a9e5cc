"""What a run's test results come to, for the first sentences of its page."""

from dataclasses import dataclass

from ml.results import FindingResults, RunResults
from training.comparison import FEWEST_POSITIVES

BEST_NAMED = 3


@dataclass
class Overview:
    judged: int  # findings with FEWEST_POSITIVES test exams or more
    above_chance: int  # of those, the ones whose whole interval is above 0.5
    best: list[FindingResults]


def overview_of(results: RunResults) -> Overview:
    judged = [
        each
        for each in results.findings
        if each.auc is not None and each.positives >= FEWEST_POSITIVES
    ]
    # A perfect AUC has no interval.
    above = [each for each in judged if each.auc == 1 or (each.interval and each.interval[0] > 0.5)]
    above.sort(key=lambda each: each.auc or 0, reverse=True)
    return Overview(len(judged), len(above), above[:BEST_NAMED])
