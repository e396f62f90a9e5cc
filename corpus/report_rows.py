"""Bringing exams' stored reports into line with their deliveries."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import connection

from accounts.models import Dataset
from common.bulk import Among, insert_numbered
from corpus.joining import JoinedExam
from corpus.models import Report
from corpus.report_text.sentences import SPLITTER_VERSION, Span, split_report
from corpus.report_versions import Version, history_of
from corpus.sentence_rows import add_occurrences

COLUMNS = ("exam_id", "added_by_id", "text", "status", "issued", "is_current", "splitter_version")


class WantedReport(NamedTuple):
    exam_id: int
    added_by_id: int
    version: Version
    is_current: bool
    spans: list[Span] | None


class SavedReports(NamedTuple):
    ids: dict[tuple[int, str], int]  # by exam and text
    unwanted: list[Report]  # no delivery accounts for them; they are no longer current


def save_reports(dataset: Dataset, exams: Sequence[JoinedExam]) -> SavedReports:
    wanted = {(exam.pk, each.version.text): each for exam in exams for each in _wanted(exam)}
    saved = SavedReports({}, [])
    # Newest first: a text that was split again has several rows, and the last one counts.
    stored = Report.objects.filter(Among("exam", (exam.pk for exam in exams))).order_by("-pk")
    for report in stored:
        key = (report.exam_id, report.text)
        if key in wanted:
            _update(report, wanted[key], is_newest=key not in saved.ids)
            saved.ids.setdefault(key, report.pk)
        else:
            saved.unwanted.append(report)
    Report.objects.filter(pk__in=[each.pk for each in saved.unwanted]).update(is_current=False)
    new = {key: each for key, each in wanted.items() if key not in saved.ids}
    saved.ids.update(zip(new, add_reports(dataset, list(new.values())), strict=True))
    return saved


def add_reports(dataset: Dataset, reports: Sequence[WantedReport]) -> Sequence[int]:
    moment = connection.ops.adapt_datetimefield_value
    rows = [
        (exam, source, text, str(status), moment(issued), is_current, SPLITTER_VERSION)
        for exam, source, (text, status, issued), is_current, _ in reports
    ]
    ids = insert_numbered(Report, COLUMNS, rows)
    split = [
        (pk, report.version.text, report.spans or split_report(report.version.text))
        for pk, report in zip(ids, reports, strict=True)
    ]
    add_occurrences(dataset, split)
    return ids


def _wanted(exam: JoinedExam) -> list[WantedReport]:
    first = exam.deliveries[0]
    if len(exam.deliveries) == 1 and first.version.text:  # Nearly every exam, so it is kept quick.
        return [WantedReport(exam.pk, first.source_id, first.version, True, first.spans)]
    deliveries = exam.accepted
    history = history_of([delivery.version for delivery in deliveries])
    reports = []
    for text, (place, version) in history.texts.items():
        delivery = deliveries[place]
        spans = delivery.spans if delivery.version.text == text else None
        is_current = text == history.current.text
        reports.append(WantedReport(exam.pk, delivery.source_id, version, is_current, spans))
    return reports


def _update(report: Report, wanted: WantedReport, is_newest: bool) -> None:
    values = {
        "added_by_id": wanted.added_by_id,
        "status": str(wanted.version.status),
        "issued": wanted.version.issued,
        "is_current": wanted.is_current and is_newest,
    }
    if any(getattr(report, name) != value for name, value in values.items()):
        Report.objects.filter(pk=report.pk).update(**values)
