"""A review's marks as a table."""

from django.http import HttpResponseBase

from accounts.audit import audit
from accounts.models import User
from common.spreadsheets import csv_download
from validation.error_review.calls import findings_in
from validation.error_review.marking import marked_calls
from validation.error_review.models import Reviewed

HEADER = ("exam_id", "finding", "cell", "label", "reviewer", "answer", "marked_at", "outcome")


def marks_download(reviewed: Reviewed, by: User) -> HttpResponseBase:
    """A row for each mark that stands. `outcome` is what all the reviewers' marks come to."""
    findings = findings_in(reviewed)
    rows = [
        (
            mark.exam.source_id,
            findings[mark.finding].name,
            mark.cell,
            int(call.cell.is_present),
            str(mark.user),
            mark.answer,
            mark.created_at.isoformat(timespec="seconds"),
            call.outcome or "disputed",
        )
        for call in marked_calls(reviewed).values()
        for mark in call.marks
    ]
    name = f"{reviewed._meta.model_name}-{reviewed.pk}"
    audit(by, reviewed.dataset, "error marks exported", of=name)
    return csv_download(f"{name}-error-review.csv", [HEADER, *rows])
