"""How often a validation's 95% intervals hold the truth, on simulated patients with many exams.

python -m benchmarks.validation_coverage [ROUNDS]
"""

import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import integrate, stats
from tabulate import tabulate

from validation.stats.operating import operating_point
from validation.stats.paired import compare
from validation.stats.ranking import ranking_of
from validation.stats.samples import sample_of

ALIKE = 0.6  # the share of a score's variance, and of a finding's, that is the patient's
WEAKER = 0.8  # the second model's separation, as a share of the first's


@dataclass(frozen=True)
class Setting:
    name: str
    patients: int
    exams_each: float  # the mean of a geometric distribution
    prevalence: float
    auc: float
    is_enriched: bool = False  # a sample with few of the patients in whom no finding is suggested

    @property
    def separation(self):
        return np.sqrt(2) * stats.norm.ppf(self.auc)


SETTINGS = [
    Setting("1,000 patients, 4 exams each", 1000, 4, 0.1, 0.85),
    Setting("200 patients, 4 exams each", 200, 4, 0.1, 0.85),
    Setting("1,000 patients, a rare finding", 1000, 4, 0.005, 0.85),
    Setting("100 patients, 1 exam each", 100, 1, 0.1, 0.85),
    Setting("100 patients, AUC 0.98", 100, 2, 0.1, 0.98),
    Setting("an enriched, weighted sample", 4000, 1, 0.05, 0.85, is_enriched=True),
]


def simulate(setting, random):
    """Two models' scores, labels, patients and weights. Scores are normal in each class."""
    exams = random.geometric(1 / setting.exams_each, setting.patients)
    patients = np.repeat(np.arange(setting.patients), exams)

    def clustered():
        own = random.normal(size=setting.patients)[patients]
        return np.sqrt(ALIKE) * own + np.sqrt(1 - ALIKE) * random.normal(size=len(patients))

    labels = (clustered() < stats.norm.ppf(setting.prevalence)).astype(np.int8)
    noise = clustered()
    first = noise + setting.separation * labels
    second = 0.8 * noise + 0.6 * clustered() + WEAKER * setting.separation * labels
    if not setting.is_enriched:
        return first, second, labels, patients, None
    is_suggested = first + 2 * labels + random.normal(size=len(labels)) > 2.5
    chances = np.where(is_suggested, 0.3, 0.06)
    kept = random.random(len(labels)) < chances
    return first[kept], second[kept], labels[kept], patients[kept], 1 / chances[kept]


def truths_of(setting):
    shift, prevalence, normal = setting.separation, setting.prevalence, stats.norm

    def precision(threshold):
        found = prevalence * normal.sf(threshold - shift)
        return found / (found + (1 - prevalence) * normal.sf(threshold))

    average, _ = integrate.quad(lambda t: precision(t) * normal.pdf(t - shift), -8, 12)
    return {
        "AUC": setting.auc,
        "average precision": average,
        "sensitivity": normal.cdf(shift / 2),
        "specificity": normal.cdf(shift / 2),
        "PPV": precision(shift / 2),
        "AUC difference": setting.auc - normal.cdf(WEAKER * shift / np.sqrt(2)),
        "sensitivity difference": normal.cdf(shift / 2) - normal.cdf(WEAKER * shift - shift / 2),
        "AUC, ignoring patients": setting.auc,
    }


def coverage(setting, rounds):
    """By figure, among the rounds in which it has an interval."""
    random = np.random.default_rng(0)
    truths, threshold = truths_of(setting), setting.separation / 2
    held, made = Counter(), Counter()
    for _ in range(rounds):
        first, second, labels, patients, weights = simulate(setting, random)
        ranking = ranking_of(sample_of(first, labels, patients, weights))
        if ranking is None:
            continue
        point = operating_point(ranking.sample, threshold)
        both = compare((first, second), (threshold, threshold), labels, patients, weights)
        naive = ranking_of(sample_of(first, labels, np.arange(len(labels)), weights))
        intervals = (
            ranking.auc(),
            ranking.average_precision(),
            point.sensitivity,
            point.specificity,
            point.ppv,
            both.auc,
            both.sensitivity.difference,
            naive.auc(),
        )
        for (name, truth), interval in zip(truths.items(), intervals, strict=True):
            if interval:
                made[name] += 1
                held[name] += interval.low <= truth <= interval.high
    return {name: held[name] / made[name] for name in truths}


if __name__ == "__main__":
    rounds = int(sys.argv[1]) if sys.argv[1:] else 2000
    rows = [{"setting": each.name} | coverage(each, rounds) for each in SETTINGS]
    print(tabulate(rows, "keys", "github", floatfmt=".1%"))
