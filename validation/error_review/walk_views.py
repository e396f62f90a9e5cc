"""The viewer in which errors are marked, and the routes that its script calls."""

from typing import Any

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from common.forms import id_in, words_in
from common.payloads import parse_payload
from common.refusal import Refusal
from corpus.images import ENCODERS, VIEWS, best_of_each_view, image_response
from corpus.models import Image
from validation.error_review import calls, lookup
from validation.error_review.marking import GivenMark, marked_calls, save_mark
from validation.error_review.models import Answer, Reviewed
from validation.error_review.permissions import REVIEW_ERRORS
from validation.error_review.sentences import Tracer
from validation.reports.cells import Cell
from validation.scores.findings import Scale

CALLS_A_PAGE = 500


@requires(REVIEW_ERRORS)
def walk_cell(request: DatasetRequest, validation_id: int, key: str, cell: str) -> HttpResponse:
    validation = lookup.finished_validation(request.dataset, validation_id, key)
    own, start = lookup.cell_named(cell), id_in(request.GET, "start")
    listed, total = calls.calls_in_cell(validation, key, own, start, CALLS_A_PAGE)
    finding: Any = validation.results.finding(key)
    slug, end = request.dataset.slug, start + len(listed)
    context = {
        "title": calls.CELL_NAMES[own],
        "model": validation.model,
        "threshold": None if finding.scale == Scale.YES_NO else finding.threshold,
        "reference": validation.reference_name,
        "answers": calls.answers_for(own),
        "results_url": reverse("error-review", args=[slug, validation.pk, key]),
        "next_start": end if end < total else None,
        "setup": _setup(request, validation, _with_images_first(listed))
        | {
            "start": start,
            "total": total,
            "scale": finding.scale,
            "marksUrl": reverse("mark-error", args=[slug, validation.pk]),
        },
    }
    return render(request, "error_review/walk.html", context)


@requires(REVIEW_ERRORS)
def walk_suspects(request: DatasetRequest, run_id: int) -> HttpResponse:
    run = lookup.finished_run(request.dataset, run_id)
    listed = calls.suspect_calls(run)
    slug = request.dataset.slug
    context = {
        "title": "suspect labels",
        "model": run,
        "reference": run.label_set,
        "answers": calls.answers_for(Cell.FALSE_POSITIVE),
        "results_url": reverse("suspect-review", args=[slug, run.pk]),
        "setup": _setup(request, run, listed)
        | {
            "start": 0,
            "total": len(listed),
            "scale": Scale.PROBABILITY,
            "marksUrl": reverse("mark-suspect", args=[slug, run.pk]),
        },
    }
    return render(request, "error_review/walk.html", context)


def _with_images_first(listed: list[calls.ModelCall]) -> list[calls.ModelCall]:
    """A validation needs no images, but a reviewer does."""
    images = Image.objects.filter(exam__in=[call.exam_id for call in listed], view__in=VIEWS)
    with_image = set(images.values_list("exam", flat=True))
    return sorted(listed, key=lambda call: call.exam_id not in with_image)


def _setup(
    request: DatasetRequest, reviewed: Reviewed, listed: list[calls.ModelCall]
) -> dict[str, Any]:
    marked = marked_calls(reviewed)

    def described(call: calls.ModelCall) -> dict[str, Any]:
        standing = marked.get((call.exam_id, call.finding))
        answers = {mark.user: Answer(mark.answer) for mark in (standing.marks if standing else [])}
        own = answers.pop(request.user, Answer.NONE)
        wording = calls.answers_for(call.cell)
        return {
            "exam": call.exam_id,
            "finding": call.finding,
            "score": call.score,
            "isAlert": call.cell.is_alert,
            "isPresent": call.cell.is_present,
            "answer": own,
            "others": [f"{user}: {wording[answer].lower()}" for user, answer in answers.items()],
        }

    return {
        "calls": [described(call) for call in listed],
        "findings": {key: vars(each) for key, each in calls.findings_in(reviewed).items()},
        "labelSet": reviewed.label_set_id,
        "examsUrl": reverse("reviewed-exam", args=[request.dataset.slug, 0]).removesuffix("0/"),
    }


@require_POST
@requires(REVIEW_ERRORS)
def mark(
    request: DatasetRequest, validation_id: int | None = None, run_id: int | None = None
) -> HttpResponse:
    try:
        reviewed = lookup.find_reviewed(request.dataset, validation_id, run_id)
    except Http404:
        if request.content_type != "application/json":
            raise
        # After anything but a refusal, the browser's outbox would go on sending the mark.
        raise Refusal("What you were reviewing has been deleted.") from None
    save_mark(reviewed, request.user, parse_payload(request, GivenMark))
    return JsonResponse({"saved": True})


@requires(REVIEW_ERRORS)
def exam_card(request: DatasetRequest, exam_id: int) -> HttpResponse:
    """The part of the viewer that shows one exam's report."""
    dataset = request.dataset
    exam = get_object_or_404(dataset.exams, pk=exam_id)
    audit(request.user, dataset, "exam viewed", exam=exam.pk)
    label_set = dataset.label_sets.filter(pk=id_in(request.GET, "label_set")).first()
    pieces = Tracer(dataset, label_set).report_in_pieces(exam, words_in(request.GET, "keys"))
    behind = [piece.decided for piece in pieces if piece.decided and piece.is_about_finding]
    context = {
        "exam": exam,
        "label_set": label_set,
        "pieces": pieces,
        "is_traced": any(piece.decided for piece in pieces),
        "behind": {each.sentence.pk: each for each in behind}.values(),
    }
    return render(request, "error_review/card.html", context)


@requires(REVIEW_ERRORS)
def exam_image(request: DatasetRequest, exam_id: int, view: str, form: str) -> HttpResponse:
    exam = get_object_or_404(request.dataset.exams, pk=exam_id)
    if view not in VIEWS or form not in ENCODERS:
        raise Http404
    image = best_of_each_view(exam.images.all()).get(view)
    return image_response(image, form) if image else HttpResponse(status=204)
