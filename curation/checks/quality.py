"""A label set's measured quality, for its datasheet and for every result that rests on it."""

from dataclasses import dataclass

from common.markdown import plain, table
from curation.checks.estimates import Accuracy, Estimate
from curation.checks.measuring import Measurement, measure
from curation.checks.models import LabelCheck
from curation.cohorts.models import Cohort
from curation.models import LabelSet

UNMEASURED = "These labels have not been measured against a label check."
HEADER = ["finding", "right", "missed", "wrong", "sensitivity", "PPV", "F1"]


@dataclass(frozen=True)
class Quality:
    check: LabelCheck
    measurement: Measurement
    is_independent: bool

    @property
    def summary(self) -> str:
        overall = self.measurement.overall
        said = [f"On {self.measurement.reports:,} checked reports,"]
        if overall.sensitivity:
            said.append(f"the labels have {_percent(overall.sensitivity)} of the findings.")
        else:
            said.append("the readers found no finding.")
        if overall.ppv:
            said.append(f"Of the positive labels, {_percent(overall.ppv)} are right.")
        return " ".join(said)

    @property
    def caveats(self) -> list[str]:
        caveats = []
        if self.check.sample.filter(readings__user__is_simulated=True).exists():
            caveats.append("The check's readers were simulated.")
        if not self.is_independent:
            caveats.append(
                "These labels were built after the check's errors had been looked at, "
                "so the figures may flatter them."
            )
        if not self.check.was_drawn:
            caveats.append(
                "The reports came from a table and not from a random draw, "
                "so the figures hold for those reports only."
            )
        if self.check.cohort:
            caveats.append(
                f"The reports were drawn from the cohort {self.check.cohort}, "
                "so the figures need not hold for other exams."
            )
        return caveats


def quality_by(check: LabelCheck, label_set: LabelSet) -> Quality:
    return Quality(check, measure(check, label_set), check.is_independent_of(label_set))


def quality_of(label_set: LabelSet, cohort: Cohort | None = None) -> Quality | None:
    """By the newest closed check, preferring one that is independent, then one that was drawn,
    then one from the `cohort`, then one from the whole dataset.
    """
    closed = label_set.dataset.label_checks.exclude(closed_at=None)
    best = max(
        closed,
        key=lambda check: (
            check.is_independent_of(label_set),
            check.was_drawn,
            check.cohort_id == (cohort and cohort.pk),
            check.cohort_id is None,
            check.pk,
        ),
        default=None,
    )
    return quality_by(best, label_set) if best else None


def quality_in_markdown(label_set: LabelSet) -> str:
    quality = quality_of(label_set)
    if quality is None:
        return UNMEASURED
    measurement = quality.measurement
    rows = [_row("all findings", measurement.overall)]
    rows += [_row(each.name, each.accuracy) for each in measurement.findings if each.accuracy.f1]
    method = (
        f"The label check is “{plain(quality.check)}”. Brackets hold 95% intervals. The label set "
        f"leaves out {measurement.excluded:,} of the reports, whose findings count as missed."
    )
    caveats = map(plain, quality.caveats) if quality.check.cohort else quality.caveats
    return "\n\n".join([" ".join([quality.summary, *caveats]), method, table(HEADER, rows)])


def _row(name: str, accuracy: Accuracy) -> list[object]:
    estimates = (accuracy.sensitivity, accuracy.ppv, accuracy.f1)
    return [name, accuracy.right, accuracy.missed, accuracy.wrong, *map(_figure, estimates)]


def _figure(estimate: Estimate | None) -> str:
    if estimate is None:
        return "undefined"
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"


def _percent(estimate: Estimate) -> str:
    return f"{estimate.value:.0%} ({estimate.low:.0%} to {estimate.high:.0%})"
