"""A validation to take away: its report as one file, and its figures as a table."""

from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from accounts.audit import audit
from accounts.models import User
from common.downloads import download
from common.spreadsheets import csv_download
from validation.reports.models import Validation
from validation.reports.results import Figures, FindingResult, Group
from validation.reports.sections import Summary
from validation.reports.validations import require_done
from validation.stats.intervals import Estimate

FINDINGS_GO_HERE = "<!-- findings -->"
COUNTS = ("exams", "patients", "positives", "unscored", "is_small")
CELLS = ("true_positives", "false_positives", "false_negatives", "true_negatives")
SHARES = ("sensitivity", "specificity", "ppv", "npv", "alerts")
ESTIMATES = ("auc", "prevalence", *SHARES, "average_precision")
HEADER = [
    *("finding", "grouped_by", "group", *COUNTS, "threshold", *CELLS),
    *(f"{name}{end}" for name in ESTIMATES for end in ("", "_low", "_high")),
]


def report_download(validation: Validation, by: User) -> StreamingHttpResponse:
    """It is sent finding by finding, since each has charts to draw."""
    require_done(validation)
    audit(by, validation.dataset, "validation downloaded", validation=validation.pk)
    summary = Summary(validation, is_file=True)
    style = Path(str(finders.find("readroom.css"))).read_text(encoding="utf-8")
    context = {
        "validation": validation,
        "summary": summary,
        "style": mark_safe(f"<style>{style}</style>"),
        "version": settings.READROOM_VERSION,
    }
    start, end = render_to_string("validation/reports/file.html", context).split(FINDINGS_GO_HERE)

    def chunks() -> Iterator[str]:
        yield start
        for section in summary.sections:
            own = context | {"section": section}
            yield render_to_string("validation/reports/titled_section.html", own)
        yield end

    return download(f"validation-{validation.pk}.html", chunks(), "text/html")


def table_download(validation: Validation) -> StreamingHttpResponse:
    """A row for each finding, and for each of its subgroups and months."""
    require_done(validation)
    rows: list[list[object]] = [list(HEADER)]
    for finding in validation.results.findings:
        rows.append(_row(finding, "", "all", finding))
        for breakdown in finding.breakdowns:
            rows += [_row(finding, breakdown.name, each.name, each) for each in breakdown.groups]
        rows += [
            _row(finding, finding.period.capitalize(), each.name, each) for each in finding.months
        ]
    return csv_download(f"validation-{validation.pk}.csv", rows)


def _row(finding: FindingResult, by: str, name: str, own: FindingResult | Group) -> list[object]:
    row: list[object] = [finding.name, by, name, *(int(getattr(own, each)) for each in COUNTS)]
    row.append(finding.threshold.value if finding.threshold else None)
    row += [getattr(own.point, cell, None) for cell in CELLS]
    for estimate in (*_estimates(own), finding.average_precision if own is finding else None):
        row += [estimate.value, estimate.low, estimate.high] if estimate else [None] * 3
    return row


def _estimates(figures: Figures) -> list[Estimate | None]:
    return [figures.auc, figures.prevalence, *(getattr(figures.point, s, None) for s in SHARES)]
