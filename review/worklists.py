"""What a reader is given. Nothing here names an exam, a file, a pool or another reader."""

from typing import TypedDict

from django.db.models import QuerySet
from django.http import Http404, HttpResponse

from accounts.models import Dataset, User
from corpus.images import ENCODERS, VIEWS, image_response
from review.grading import newest
from review.models import Assignment, Case, Study


class Wording(TypedDict):
    name: str
    definition: str


class OwnAnswer(TypedDict):
    key: str
    position: int
    question: int
    aided: bool
    answer: str
    rating: int | None
    comment: str


class Worklist(TypedDict):
    cases: int
    practice: int
    aided: bool
    questions: list[Wording]
    revealed: list[int]
    answers: list[OwnAnswer]


def assignments_of(user: User, dataset: Dataset) -> QuerySet[Assignment]:
    own = user.assignments.filter(study__dataset=dataset).select_related("study")
    return own.exclude(study__state=Study.State.DRAFT)


def worklist(assignment: Assignment) -> Worklist:
    study = assignment.study
    questions = list(study.questions.all())
    numbers = {question.pk: number for number, question in enumerate(questions)}
    return Worklist(
        cases=len(assignment.order),
        practice=study.cases.filter(pool=Case.Pool.PRACTICE).count(),
        aided=study.is_aided,
        questions=[Wording(name=each.name, definition=each.definition) for each in questions],
        revealed=list(assignment.reveals.values_list("position", flat=True)),
        answers=[
            OwnAnswer(
                key=str(grade.key),
                position=grade.position,
                question=numbers[grade.question_id],
                aided=grade.aided,
                answer=grade.answer,
                rating=grade.rating,
                comment=grade.comment,
            )
            for grade in newest(assignment.grades.all())
        ],
    )


def case_image(assignment: Assignment, position: int, view: str, form: str) -> HttpResponse:
    reading = assignment.study.state == Study.State.OPEN and not assignment.replaced_at
    if not (reading and position < len(assignment.order) and view in VIEWS and form in ENCODERS):
        raise Http404
    image = getattr(Case.objects.get(pk=assignment.order[position]), view)
    return image_response(image, form) if image else HttpResponse(status=204)
