"""Two runs' saved weights on the test exams that both scored."""

from dataclasses import dataclass

import numpy as np

from corpus.models import Split
from ml.metrics import mean_of_defined, summarise
from ml.results import Summary
from ml.roc import PairedTest, paired_test
from training.models import Run
from training.scoring import StoredScores

FEWEST_POSITIVES = 5  # Below this, an AUC's interval says little.
LEVEL = 0.05  # shared among the findings, as Bonferroni does


@dataclass(kw_only=True)
class ComparedFinding(PairedTest):
    number: int  # in the first run's label set, from 1
    name: str
    positives: int


@dataclass
class Comparison:
    exams: int
    findings: list[ComparedFinding]
    summaries: list[tuple[Run, Summary]]  # empty unless both runs had the same labels

    @property
    def first_mean(self) -> float | None:
        return mean_of_defined(finding.first for finding in self.findings)

    @property
    def second_mean(self) -> float | None:
        return mean_of_defined(finding.second for finding in self.findings)

    @property
    def judged(self) -> list[ComparedFinding]:
        return [finding for finding in self.findings if finding.positives >= FEWEST_POSITIVES]

    @property
    def better(self) -> list[str]:
        """The findings on which the first run is better beyond chance."""
        return self._names_of("better")

    @property
    def worse(self) -> list[str]:
        return self._names_of("worse")

    def _names_of(self, direction: str) -> list[str]:
        judged = self.judged
        return [each.name for each in judged if direction_of(each, len(judged)) == direction]


def direction_of(auc: ComparedFinding, findings: int) -> str:
    """Empty unless the change is beyond chance, given that so many findings were looked at."""
    if auc.p is None or auc.positives < FEWEST_POSITIVES or auc.p >= LEVEL / findings:
        return ""
    return "better" if auc.difference > 0 else "worse"


def compare_runs(first: Run, second: Run) -> Comparison:
    return compare_scores(StoredScores(first), StoredScores(second))


def compare_scores(one: StoredScores, other: StoredScores) -> Comparison:
    """Both are judged by the first run's labels, on the findings that they share."""
    first, second = one.run, other.run
    _, here, there = np.intersect1d(one.exam_ids, other.exam_ids, return_indices=True)
    in_test = one.splits[here] == Split.TEST
    here, there = here[in_test], there[in_test]
    labels = one.labels[here]

    findings = []
    for column, (key, name) in enumerate(zip(first.finding_keys, first.finding_names, strict=True)):
        if key not in second.finding_keys:
            continue
        known = labels[:, column] >= 0
        truth = labels[known, column] == 1
        own = one.scores.marginals[here[known], column]
        theirs = other.scores.marginals[there[known], second.finding_keys.index(key)]
        if test := paired_test(own, theirs, truth):
            positives = int(truth.sum())
            findings.append(
                ComparedFinding(number=column + 1, name=name, positives=positives, **vars(test))
            )

    summaries = []
    # Each run's NLL was computed from its own labels, so these need the labels to be the same.
    if first.finding_keys == second.finding_keys and np.array_equal(labels, other.labels[there]):
        summaries = [
            (first, summarise(one.scores.at(one.scores.rows[here]), labels)),
            (second, summarise(other.scores.at(other.scores.rows[there]), labels)),
        ]
    return Comparison(len(here), findings, summaries)
