"""What a reader can reach. Nothing here names an exam, a file, a pool or another reader."""

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST
from pydantic import BaseModel, Field

from accounts.access import DatasetRequest, requires
from accounts.models import Role
from common.payloads import parse_payload
from corpus.images import ENCODERS, VIEWS, image_response
from review import grading
from review.models import Assignment, Case, Study


class AidRequest(BaseModel):
    position: int = Field(ge=0)


@requires(Role.READER)
def reading_list(request: DatasetRequest) -> HttpResponse:
    own = request.user.assignments.filter(study__dataset=request.dataset).select_related("study")
    started = own.exclude(study__state=Study.State.DRAFT).order_by("-pk")
    return render(
        request, "review/reading_list.html", {"rows": [(a, grading.cases_done(a)) for a in started]}
    )


@requires(Role.READER)
def reading_page(request: DatasetRequest, study_id: int) -> HttpResponse:
    assignment = _assignment(request, study_id)
    study = assignment.study
    if study.state != Study.State.OPEN or assignment.signed_off_at or assignment.replaced_at:
        return render(request, "review/reading_over.html", {"assignment": assignment})
    questions = list(study.questions.all())
    numbers = {question.pk: number for number, question in enumerate(questions)}
    recipe = study.run.recipe if study.run and study.is_aided else None
    setup = {
        "cases": len(assignment.order),
        "practice": study.cases.filter(pool=Case.Pool.PRACTICE).count(),
        "aided": study.is_aided,
        "heatExtent": recipe and recipe.crop_size / recipe.image_size,
        "questions": [{"name": each.name, "definition": each.definition} for each in questions],
        "revealed": list(assignment.reveals.values_list("position", flat=True)),
        "answers": [
            {
                name: getattr(grade, name)
                for name in ("position", "aided", "answer", "rating", "comment")
            }
            | {"question": numbers[grade.question_id]}
            for grade in grading.newest(assignment.grades.all())
        ],
    }
    return render(request, "review/reading.html", {"study": study, "setup": setup})


@requires(Role.READER)
def case_image(
    request: DatasetRequest, study_id: int, position: int, view: str, form: str
) -> HttpResponse:
    assignment = _assignment(request, study_id)
    reading = assignment.study.state == Study.State.OPEN and not assignment.replaced_at
    if (
        not reading
        or position >= len(assignment.order)
        or view not in VIEWS
        or form not in ENCODERS
    ):
        raise Http404
    image = getattr(Case.objects.get(pk=assignment.order[position]), view)
    return image_response(image, form) if image else HttpResponse(status=204)


@require_POST
@requires(Role.READER)
def save_grade(request: DatasetRequest, study_id: int) -> HttpResponse:
    grading.save_grade(_assignment(request, study_id), parse_payload(request, grading.GivenAnswer))
    return JsonResponse({"saved": True})


@require_POST
@requires(Role.READER)
def reveal_aid(request: DatasetRequest, study_id: int) -> HttpResponse:
    assignment = _assignment(request, study_id)
    return JsonResponse(
        {"aid": grading.reveal_aid(assignment, parse_payload(request, AidRequest).position)}
    )


@require_POST
@requires(Role.READER)
def sign_off(request: DatasetRequest, study_id: int) -> HttpResponse:
    grading.sign_off(_assignment(request, study_id))
    return JsonResponse({"saved": True})


def _assignment(request: DatasetRequest, study_id: int) -> Assignment:
    started = request.user.assignments.exclude(study__state=Study.State.DRAFT).select_related(
        "study"
    )
    return get_object_or_404(started, study=study_id, study__dataset=request.dataset)
