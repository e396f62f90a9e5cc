"""From people's readings of a report to the one reference that labels are measured against."""

from collections import defaultdict
from dataclasses import dataclass

from curation.checks.models import NOT_ANSWERED, LabelCheck, ReportReading, SampledReport

DISPUTED = "disputed"


@dataclass
class ReadReport:
    sampled: SampledReport
    readings: list[ReportReading]  # each person's newest
    adjudication: ReportReading | None

    @property
    def reference(self) -> dict[str, str]:
        """By key: present, uncertain, not answered or disputed. Any other finding is absent."""
        reference = self._readers_reference()
        if self.adjudication is None:
            return reference
        # Settling a disagreement says nothing of the findings that no reader answered.
        unanswered = {key: said for key, said in reference.items() if said == NOT_ANSWERED}
        return {**unanswered, **self.adjudication.findings}

    def _readers_reference(self) -> dict[str, str]:
        reference = {}
        for key in {key for reading in self.readings for key in reading.findings}:
            answers = {reading.findings.get(key) for reading in self.readings} - {NOT_ANSWERED}
            if not answers:
                reference[key] = NOT_ANSWERED
            elif len(answers) > 1:
                reference[key] = DISPUTED
            elif answer := answers.pop():
                reference[key] = answer
        return reference

    @property
    def is_disputed(self) -> bool:
        return DISPUTED in self.reference.values()


def read_reports(check: LabelCheck) -> list[ReadReport]:
    """The sampled reports that someone has read, in the sample's order."""
    newest: dict[int, dict[int, ReportReading]] = defaultdict(dict)
    adjudications: dict[int, ReportReading] = {}
    for reading in ReportReading.objects.filter(sampled__label_check=check).select_related("user"):
        if reading.is_adjudication:
            adjudications[reading.sampled_id] = reading
        else:
            newest[reading.sampled_id][reading.user_id] = reading
            # It settled what the readers had said before.
            adjudications.pop(reading.sampled_id, None)
    return [
        ReadReport(sampled, list(newest[sampled.pk].values()), adjudications.get(sampled.pk))
        for sampled in check.sample.select_related("report")
        if sampled.pk in newest
    ]


@dataclass(frozen=True)
class Progress:
    reports: int
    read: int
    read_twice: int
    disputed: int
    uploaded: int
    is_complete: bool


def progress_of(check: LabelCheck) -> Progress:
    read = read_reports(check)
    reports = check.sample.count()
    disputed = sum(each.is_disputed for each in read)
    enough = sum(len(each.readings) >= check.readers for each in read)
    return Progress(
        reports=reports,
        read=len(read),
        read_twice=sum(len(each.readings) > 1 for each in read),
        disputed=disputed,
        uploaded=sum(any(reading.is_uploaded for reading in each.readings) for each in read),
        is_complete=enough == reports and not disputed,
    )
