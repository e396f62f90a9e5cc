from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field

from accounts.access import DatasetRequest, requires
from common.payloads import parse_payload
from review import grading, worklists
from review.counts import progress_of
from review.models import Assignment, Study
from review.permissions import READ_CASES


class AidRequest(BaseModel):
    position: int = Field(ge=0)


@requires(READ_CASES)
def reading_list(request: DatasetRequest) -> HttpResponse:
    started = worklists.assignments_of(request.user, request.dataset).order_by("-pk")
    rows = [(assignment, progress_of(assignment)) for assignment in started]
    return render(request, "review/reading_list.html", {"rows": rows})


@requires(READ_CASES)
def reading_page(request: DatasetRequest, study_id: int) -> HttpResponse:
    assignment = _assignment(request, study_id)
    study = assignment.study
    if study.state != Study.State.OPEN or assignment.signed_off_at or assignment.replaced_at:
        return render(request, "review/reading_over.html", {"assignment": assignment})
    heat_extent = None
    if study.run and study.is_aided:
        heat_extent = study.run.recipe.crop_size / study.run.recipe.image_size
    setup = {**worklists.worklist(assignment), "heatExtent": heat_extent}
    return render(request, "review/reading.html", {"study": study, "setup": setup})


@requires(READ_CASES)
def case_image(
    request: DatasetRequest, study_id: int, position: int, view: str, form: str
) -> HttpResponse:
    return worklists.case_image(_assignment(request, study_id), position, view, form)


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
    grading.sign_off(_assignment(request, study_id))
    return JsonResponse({"saved": True})


def _assignment(request: DatasetRequest, study_id: int) -> Assignment:
    return get_object_or_404(
        worklists.assignments_of(request.user, request.dataset), study=study_id
    )
