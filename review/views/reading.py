import datetime
from typing import NamedTuple

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field

from accounts.access import DatasetRequest, requires
from common.payloads import parse_payload
from review import grading, worklists
from review.counts import Progress, progress_of
from review.models import Assignment
from review.panels import panel_has_finished
from review.permissions import READ_CASES
from review.sittings import (
    Sitting,
    current_sitting,
    is_in_washout,
    washout_ends_at,
    why_not_reading,
)


class AidRequest(BaseModel):
    position: int = Field(ge=0)


class SignOff(BaseModel):
    sitting: int | None = Field(default=None, ge=1, le=2)


class Task(NamedTuple):
    assignment: Assignment
    sitting: Sitting
    progress: Progress  # in that sitting
    can_read: bool
    washout_ends_at: datetime.datetime | None  # only during the washout


@requires(READ_CASES)
def reading_list(request: DatasetRequest) -> HttpResponse:
    started = worklists.assignments_of(request.user, request.dataset).order_by("-pk")
    return render(request, "review/reading_list.html", {"tasks": list(map(_task, started))})


@requires(READ_CASES)
def reading_page(request: DatasetRequest, study_id: int) -> HttpResponse:
    assignment = _assignment(request, study_id)
    study = assignment.study
    if why_not_reading(assignment):
        context = {"task": _task(assignment), "panel_has_finished": panel_has_finished(study)}
        return render(request, "review/reading_over.html", context)
    worklist = worklists.worklist(assignment)
    heat_extent = None
    if study.run and (worklist["aided"] or worklist["concurrent"]):
        heat_extent = study.run.recipe.crop_size / study.run.recipe.image_size
    setup = {**worklist, "heatExtent": heat_extent}
    return render(request, "review/reading.html", {"study": study, "setup": setup})


@requires(READ_CASES)
def case_image(
    request: DatasetRequest, study_id: int, position: int, view: str, form: str
) -> HttpResponse:
    return worklists.case_image(_assignment(request, study_id), position, view, form)


@requires(READ_CASES)
def case_report(request: DatasetRequest, study_id: int, position: int) -> HttpResponse:
    return JsonResponse({"report": worklists.case_report(_assignment(request, study_id), position)})


@require_POST
@requires(READ_CASES)
def save_grade(request: DatasetRequest, study_id: int) -> HttpResponse:
    grading.save_grade(_assignment(request, study_id), parse_payload(request, grading.GivenAnswer))
    return JsonResponse({"saved": True})


@require_POST
@requires(READ_CASES)
def reveal_aid(request: DatasetRequest, study_id: int) -> HttpResponse:
    assignment = _assignment(request, study_id)
    position = parse_payload(request, AidRequest).position
    return JsonResponse({"aid": grading.reveal_aid(assignment, position)})


@require_POST
@requires(READ_CASES)
def sign_off(request: DatasetRequest, study_id: int) -> HttpResponse:
    assignment = _assignment(request, study_id)
    names_sitting = request.content_type == "application/json" and request.body
    grading.sign_off(assignment, parse_payload(request, SignOff).sitting if names_sitting else None)
    return JsonResponse({"saved": True})


def _task(assignment: Assignment) -> Task:
    sitting = current_sitting(assignment)
    return Task(
        assignment=assignment,
        sitting=sitting,
        progress=progress_of(assignment, sitting.positions),
        can_read=not why_not_reading(assignment),
        washout_ends_at=washout_ends_at(assignment) if is_in_washout(assignment) else None,
    )


def _assignment(request: DatasetRequest, study_id: int) -> Assignment:
    return get_object_or_404(
        worklists.assignments_of(request.user, request.dataset), study=study_id
    )
