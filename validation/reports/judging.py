"""From one finding's scores and answers to its part of the results."""

from dataclasses import dataclass

import numpy as np

from corpus.exam_facts import ExamFacts
from corpus.links import SPLITS
from validation.reports.groupings import Grouping
from validation.reports.references import Labels
from validation.reports.results import Breakdown, Figures, FindingResult, Group, Threshold
from validation.scores.findings import ModelFinding, Scale
from validation.stats.calibration import calibration_of
from validation.stats.intervals import Estimate
from validation.stats.operating import is_alert, operating_point, share_of
from validation.stats.paired import compare
from validation.stats.ranking import Ranking, ranking_of
from validation.stats.samples import Mask, Numbers, Sample, sample_of

CHOSEN_HERE = "chosen on these same exams, for the highest sum of sensitivity and specificity"
YES = Threshold(value=0.5, basis="the model's own yes or no", is_from_these_exams=False)


@dataclass(frozen=True)
class Scored:
    finding: ModelFinding
    scores: Numbers  # NaN where the model gave none


@dataclass(frozen=True)
class Judge:
    """The exams of a validation, which every finding shares."""

    facts: ExamFacts
    weights: Numbers | None
    groupings: list[Grouping]
    months: Grouping

    def result_of(
        self, own: Scored, other: Scored | None, labels: Labels, keys: list[str]
    ) -> FindingResult:
        sample = self._sample(own.scores, labels)
        ranking = ranking_of(sample)
        threshold = self._threshold(own.finding, sample, ranking)
        unscored = np.isnan(own.scores) & (labels >= 0)
        unscored_positives = int((labels[unscored] == 1).sum())
        is_probability = own.finding.scale == Scale.PROBABILITY
        result = FindingResult(
            **dict(figures_of(sample, threshold, ranking)),
            key=own.finding.key,
            keys=keys,
            name=own.finding.name,
            scale=own.finding.scale,
            threshold=threshold,
            unscored=int(unscored.sum()),
            unscored_positives=unscored_positives,
            sensitivity_with_unscored=None,
            average_precision=ranking.average_precision() if ranking else None,
            curves=ranking.curves() if ranking else None,
            calibration=calibration_of(sample) if is_probability else None,
            breakdowns=[
                Breakdown(name=grouping.name, groups=_groups(sample, grouping, threshold, unscored))
                for grouping in self.groupings
            ],
            months=_groups(sample, self.months, threshold, unscored),
            comparison=None,
            other_threshold=None,
        )
        if threshold and unscored_positives:
            result.sensitivity_with_unscored = self._sensitivity_of_all(own, labels, threshold)
        if threshold and other:
            self._add_comparison(result, own, other, labels, threshold)
        return result

    def _sample(self, scores: Numbers, labels: Labels) -> Sample:
        return sample_of(scores, labels, self.facts.patients, self.weights)

    def _threshold(
        self, finding: ModelFinding, sample: Sample, ranking: Ranking | None
    ) -> Threshold | None:
        if finding.threshold is not None:
            splits = {SPLITS[split] for split in np.unique(self.facts.splits[sample.rows])}
            return Threshold(
                value=finding.threshold,
                basis=finding.threshold_basis,
                is_from_these_exams=finding.threshold_split in splits,
            )
        if finding.scale == Scale.YES_NO:
            return YES
        if ranking is None:
            return None
        return Threshold(
            value=ranking.best_threshold(), basis=CHOSEN_HERE, is_from_these_exams=True
        )

    def _sensitivity_of_all(
        self, own: Scored, labels: Labels, threshold: Threshold
    ) -> Estimate | None:
        alerts = is_alert(own.scores, threshold.value).astype(float)
        positives = self._sample(alerts, np.where(labels == 1, 1, -1))
        return share_of(positives, positives.scores == 1)

    def _add_comparison(
        self, result: FindingResult, own: Scored, other: Scored, labels: Labels, at: Threshold
    ) -> None:
        sample = self._sample(other.scores, labels)
        if other_at := self._threshold(other.finding, sample, ranking_of(sample)):
            result.other_threshold = other_at
            result.comparison = compare(
                (own.scores, other.scores),
                (at.value, other_at.value),
                labels,
                self.facts.patients,
                self.weights,
            )


def figures_of(sample: Sample, threshold: Threshold | None, ranking: Ranking | None) -> Figures:
    return Figures(
        exams=len(sample),
        positives=int(sample.truth.sum()),
        patients=_distinct(sample.patients),
        positive_patients=_distinct(sample.patients[sample.truth]),
        negative_patients=_distinct(sample.patients[~sample.truth]),
        prevalence=share_of(sample, sample.truth),
        auc=ranking.auc() if ranking else None,
        point=operating_point(sample, threshold.value) if threshold else None,
    )


def _groups(
    sample: Sample, grouping: Grouping, threshold: Threshold | None, unscored: Mask
) -> list[Group]:
    count = len(grouping.groups)
    codes = grouping.codes[unscored]
    missing = np.bincount(codes[codes >= 0], minlength=count).tolist()
    parts = zip(grouping.groups, sample.groups(grouping.codes, count), missing, strict=True)
    return [
        Group(**dict(figures_of(part, threshold, ranking_of(part))), name=name, unscored=lacking)
        for name, part, lacking in parts
        if len(part) or lacking
    ]


def _distinct(patients: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(patients)))
