"""What a reader is given. Nothing here names an exam, a file, a pool or another reader."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse

from accounts.models import Dataset, User
from corpus.images import ENCODERS, VIEWS, image_response
from review.grading import newest
from review.models import Assignment, Case, Study


def assignments_of(user: User, dataset: Dataset) -> QuerySet[Assignment]:
    own = user.assignments.filter(study__dataset=dataset).select_related("study")
    return own.exclude(study__state=Study.State.DRAFT)


def worklist(assignment: Assignment) -> dict[str, Any]:
    study = assignment.study
    questions = list(study.questions.all())
    numbers = {question.pk: number for number, question in enumerate(questions)}
    kept = ("position", "aided", "answer", "rating", "comment")
    return {
        "cases": len(assignment.order),
        "practice": study.cases.filter(pool=Case.Pool.PRACTICE).count(),
        "aided": study.is_aided,
        "questions": [{"name": each.name, "definition": each.definition} for each in questions],
        "revealed": list(assignment.reveals.values_list("position", flat=True)),
        "answers": [
            {name: getattr(grade, name) for name in kept} | {"question": numbers[grade.question_id]}
            for grade in newest(assignment.grades.all())
        ],
    }


def case_image(assignment: Assignment, position: int, view: str, form: str) -> HttpResponse:
    reading = assignment.study.state == Study.State.OPEN and not assignment.replaced_at
    if not (reading and position < len(assignment.order) and view in VIEWS and form in ENCODERS):
        raise Http404
    image = getattr(Case.objects.get(pk=assignment.order[position]), view)
    return image_response(image, form) if image else HttpResponse(status=204)
