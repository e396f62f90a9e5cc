"""What a review has found."""

from collections.abc import Collection
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from accounts.access import DatasetRequest, requires
from corpus.models import Exam
from curation.labels.provenance import Decided
from validation.error_review import calls, lookup
from validation.error_review.exports import marks_download
from validation.error_review.marking import MarkedCall, marked_calls
from validation.error_review.models import Answer, Reviewed
from validation.error_review.outcomes import review_of, tally_of
from validation.error_review.permissions import EXPORT_ERROR_MARKS, REVIEW_ERRORS
from validation.error_review.sentences import Tracer

LABELS_A_PAGE = 50


class DoubtedLabel(NamedTuple):
    exam: Exam
    finding: str
    call: MarkedCall
    answers: list[tuple[str, str]]  # each reviewer, and what they said
    sentences: list[Decided]


@requires(REVIEW_ERRORS)
def finding_review(request: DatasetRequest, validation_id: int, key: str) -> HttpResponse:
    validation = lookup.finished_validation(request.dataset, validation_id, key)
    marked = marked_calls(validation, key).values()
    context = {
        "validation": validation,
        "finding": validation.results.finding(key),
        "review": review_of(validation, key, marked),
    }
    context |= _doubted_labels(request, validation, marked)
    return render(request, "error_review/finding.html", context)


@requires(REVIEW_ERRORS)
def suspect_review(request: DatasetRequest, run_id: int) -> HttpResponse:
    run = lookup.finished_run(request.dataset, run_id)
    marked = marked_calls(run).values()
    context = {"run": run, "tally": tally_of(marked)} | _doubted_labels(request, run, marked)
    return render(request, "error_review/suspects.html", context)


@requires(EXPORT_ERROR_MARKS)
def marks_csv(
    request: DatasetRequest, validation_id: int | None = None, run_id: int | None = None
) -> HttpResponseBase:
    reviewed = lookup.find_reviewed(request.dataset, validation_id, run_id)
    return marks_download(reviewed, request.user)


def _doubted_labels(
    request: DatasetRequest, reviewed: Reviewed, marked: Collection[MarkedCall]
) -> dict[str, Any]:
    """A page of those that anyone has called wrong."""
    doubted = [call for call in marked if call.outcome in (Answer.LABEL_WRONG, None)]
    page = Paginator(doubted, LABELS_A_PAGE).get_page(request.GET.get("page"))
    tracer = Tracer(request.dataset, reviewed.label_set)
    decided = tracer.decided({call.marks[0].exam_id for call in page})
    findings = calls.findings_in(reviewed)
    rows = []
    for call in page:
        exam, finding = call.marks[0].exam, findings[call.marks[0].finding]
        wording = calls.answers_for(call.cell)
        answers = [(str(mark.user), wording[Answer(mark.answer)]) for mark in call.marks]
        sentences = tracer.behind(decided.get(exam.pk, []), finding.label_keys)
        rows.append(DoubtedLabel(exam, finding.name, call, answers, sentences))
    return {
        "page": page,
        "doubted": rows,
        "label_set": reviewed.label_set,
        "is_traced": tracer.labels is not None,
    }
