"""An exam's report and its other versions, as pages and the API show them."""

from corpus.deliveries import deliveries_of
from corpus.models import Exam, Report
from corpus.report_versions import history_of


def report_status(exam: Exam) -> str:
    """A `ReportStatus`. A withdrawn or pending report has no row to say so."""
    deliveries = deliveries_of([exam.pk])[exam.pk]
    return str(history_of([d.version for d in deliveries if not d.is_refused]).current.status)


def versions_of(exam: Exam) -> list[Report]:
    """Oldest first. A text that was split again has several rows, and is listed once."""
    return list({report.text: report for report in exam.reports.order_by("pk")}.values())


def other_versions(exam: Exam) -> list[Report]:
    """Newest first."""
    return [report for report in reversed(versions_of(exam)) if not report.is_current]
