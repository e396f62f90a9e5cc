"""The parts of a report, which its pages and its file show alike."""

import base64
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, cast

from django.core.cache import cache
from django.http import HttpResponse
from django.urls import reverse

from common.stale_forms import version_of
from curation.checks.measuring import FindingAccuracy
from curation.checks.quality import Quality, quality_of
from validation.reports import charts, wording
from validation.reports.models import Validation
from validation.reports.results import Breakdown, FindingResult, Group
from validation.stats.paired import Contrast

FINDING_CHARTS: dict[str, Callable[[FindingResult], HttpResponse]] = {
    "curves": charts.curves,
    "subgroups": charts.subgroups,
    "months": charts.months,
}


def chart_of(validation: Validation, name: str, finding: FindingResult | None) -> HttpResponse:
    """Kept for a few minutes: whoever prints or downloads a report has just looked at it."""
    key = version_of(validation.file_name, name, finding and finding.key)
    if finding is None:
        return cast(HttpResponse, cache.get_or_set(key, lambda: charts.overview(validation)))
    return cast(HttpResponse, cache.get_or_set(key, lambda: FINDING_CHARTS[name](finding)))


@dataclass
class Summary:
    validation: Validation
    is_file: bool = False  # Then it stands alone, with its charts inside it and no links.

    @property
    def opening(self) -> list[str]:
        return wording.opening(self.validation)

    @property
    def caveats(self) -> list[str]:
        return wording.caveats(self.validation)

    @functools.cached_property
    def quality(self) -> Quality | None:
        """As of now, since a label check may be made after the validation."""
        label_set = self.validation.label_set
        return quality_of(label_set, self.validation.cohort) if label_set else None

    @functools.cached_property
    def overview(self) -> str:
        return self.source_of("overview", None)

    @property
    def sections(self) -> list["Section"]:
        return [Section(self, finding) for finding in self.validation.results.judged]

    def source_of(self, chart: str, finding: FindingResult | None) -> str:
        validation = self.validation
        if self.is_file:
            svg = chart_of(validation, chart, finding).content
            return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
        parts = [validation.dataset.slug, validation.pk, *([finding.key] if finding else [])]
        return reverse(f"validation-{chart}", args=parts)


class Row(NamedTuple):
    group: Group
    lower_measures: list[str]


@dataclass
class Section:
    """Of one finding."""

    summary: Summary
    finding: FindingResult

    @property
    def meaning(self) -> list[str]:
        return wording.meaning(self.finding)

    @property
    def caveats(self) -> list[str]:
        return wording.caveats(self.summary.validation, self.finding)

    @property
    def threshold(self) -> str:
        return wording.threshold(self.finding.threshold, "The threshold")

    @property
    def other_threshold(self) -> str:
        return wording.threshold(self.finding.other_threshold, "The other model's")

    @property
    def curves_caption(self) -> str:
        caption = "A curve that is further above its dotted line is better."
        if self.finding.calibration:
            return f"{caption} In the third chart, probabilities that hold true lie on the line."
        return f"{caption} The scores are not probabilities, so they have no calibration."

    @property
    def contrasts(self) -> list[tuple[str, Contrast]]:
        both = self.finding.comparison
        if both is None:
            return []
        auc = Contrast(both.first_auc.value, both.second_auc.value, both.auc)
        return [("AUC", auc), ("Sensitivity", both.sensitivity), ("Specificity", both.specificity)]

    @property
    def drift(self) -> str:
        return wording.drift(self.finding)

    @property
    def breakdowns(self) -> list[tuple[Breakdown, list[Row]]]:
        return [(each, self._rows(each.groups)) for each in self.finding.breakdowns]

    @property
    def month_rows(self) -> list[Row]:
        return self._rows(self.finding.months)

    @property
    def label_accuracy(self) -> list[FindingAccuracy]:
        quality = self.summary.quality
        measured = quality.measurement.findings if quality else []
        return [each for each in measured if each.key in self.finding.keys and each.accuracy.f1]

    @functools.cached_property
    def curves(self) -> str:
        return self.summary.source_of("curves", self.finding)

    @functools.cached_property
    def subgroups(self) -> str:
        return self.summary.source_of("subgroups", self.finding)

    @functools.cached_property
    def months(self) -> str:
        return self.summary.source_of("months", self.finding)

    def _rows(self, groups: list[Group]) -> list[Row]:
        return [Row(group, group.lower_measures(self.finding)) for group in groups]
