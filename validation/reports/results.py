"""What a finished validation stores. A field that is added after a release needs a default."""

from dataclasses import dataclass

from pydantic import BaseModel

from corpus.attributes import spoken
from validation.scores.findings import Scale
from validation.stats.calibration import Calibration
from validation.stats.intervals import Estimate
from validation.stats.operating import OperatingPoint
from validation.stats.paired import Comparison
from validation.stats.ranking import Curves

FEW_PATIENTS = 20
AUC, SENSITIVITY, SPECIFICITY = "AUC", "sensitivity", "specificity"
# Among millions of exams, far smaller gaps are beyond chance.
GAPS_WORTH_A_LOOK = {AUC: 0.03, SENSITIVITY: 0.1, SPECIFICITY: 0.1}


class Figures(BaseModel):
    """Of some exams that have both a score and a reference answer."""

    exams: int
    positives: int
    patients: int
    positive_patients: int  # those with a positive exam
    negative_patients: int
    prevalence: Estimate | None
    auc: Estimate | None
    point: OperatingPoint | None  # None without a threshold

    @property
    def is_small(self) -> bool:
        return min(self.positive_patients, self.negative_patients) < FEW_PATIENTS

    def estimate_of(self, measure: str) -> Estimate | None:
        if measure == AUC:
            return self.auc
        if self.point is None:
            return None
        return self.point.sensitivity if measure == SENSITIVITY else self.point.specificity


@dataclass(frozen=True)
class Shortfall:
    measure: str
    part: Estimate
    whole: Estimate

    @property
    def gravity(self) -> float:
        return (self.whole.value - self.part.high) / GAPS_WORTH_A_LOOK[self.measure]


class Group(Figures):
    name: str
    unscored: int  # further exams, which have a reference answer and no score

    def shortfalls(self, all_exams: Figures) -> list[Shortfall]:
        """Where the model does clearly worse here.

        The AUC alone would miss a scanner on which every score falls, and with them the alerts.
        """
        found = []
        for measure, gap in GAPS_WORTH_A_LOOK.items():
            part, whole = self.estimate_of(measure), all_exams.estimate_of(measure)
            if part and whole and part.high < whole.value and part.value <= whole.value - gap:
                found.append(Shortfall(measure, part, whole))
        return [] if self.is_small else found

    def lower_measures(self, all_exams: Figures) -> list[str]:
        return [shortfall.measure for shortfall in self.shortfalls(all_exams)]


class Breakdown(BaseModel):
    name: str
    groups: list[Group]

    @property
    def title(self) -> str:
        return spoken(self.name)


class Threshold(BaseModel):
    value: float
    basis: str  # follows "The threshold was"
    is_from_these_exams: bool


class FindingResult(Figures):
    key: str
    keys: list[str]  # the reference's findings: an exam is positive if it has any of them
    name: str
    scale: Scale
    threshold: Threshold | None
    unscored: int
    unscored_positives: int
    sensitivity_with_unscored: Estimate | None  # if there are such positives, counted as missed
    average_precision: Estimate | None
    curves: Curves | None
    calibration: Calibration | None  # only of probabilities
    breakdowns: list[Breakdown]
    months: list[Group]  # named as 2024-12, or as 2024 if they are years
    comparison: Comparison | None
    other_threshold: Threshold | None

    @property
    def unscored_negatives(self) -> int:
        return self.unscored - self.unscored_positives

    @property
    def has_months(self) -> bool:
        return len(self.months) > 1

    @property
    def period(self) -> str:
        return "month" if all("-" in month.name for month in self.months) else "year"


class Flow(BaseModel):
    """From the exams that were asked for to those that count for at least one finding."""

    selected: int
    answered: int  # by the reference
    scored: int
    patients: int  # of the scored exams
    # If no cohort was named: further exams that the reference answers.
    not_listed: int


class Overlap(BaseModel):
    """What a run had seen of the patients."""

    trained_on: int
    tuned_on: int  # those of the validation split, which chose its epoch and its thresholds


class Results(BaseModel):
    flow: Flow
    findings: list[FindingResult]
    unanswered: list[str]  # names of the model's findings that the reference lacks
    overlap: Overlap | None  # None where it is unknown, as for an outside model
    other_overlap: Overlap | None
    reference_notes: list[str]
    is_weighted: bool
    is_enriched: bool  # findings need not be as common as in the clinic
    undated: int

    def finding(self, key: str) -> FindingResult | None:
        return next((finding for finding in self.findings if finding.key == key), None)

    @property
    def judged(self) -> list[FindingResult]:
        """Those with both positive and negative exams."""
        return [finding for finding in self.findings if finding.auc]

    @property
    def compared(self) -> list[FindingResult]:
        return [finding for finding in self.findings if finding.comparison]
