"""What a reader is given. Nothing here names an exam, a file, a pool or another reader.

Nor does anything come from an earlier sitting.
"""

import datetime
from typing import TypedDict

from django.db.models import QuerySet
from django.http import Http404, HttpResponse

from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus.images import ENCODERS, VIEWS, image_response
from corpus.models import Report
from review.grading import needs_rating, newest
from review.models import Assignment, Case, Grade, Study
from review.panels import disputes_of
from review.sittings import (
    answers_twice,
    current_sitting,
    is_in_washout,
    washout_ends_at,
    why_not_reading,
)


class Wording(TypedDict):
    name: str
    definition: str


class Answer(TypedDict):
    answer: str
    rating: int | None
    comment: str
    marks: list[dict[str, object]]


class OwnAnswer(Answer):
    key: str
    position: int
    question: int
    aided: bool


class Dispute(TypedDict):
    position: int
    question: int
    answers: list[Answer]  # the panel's, in an order that says nothing of who gave which


class Worklist(TypedDict):
    role: str
    sitting: int
    sittings: int
    washout_ends_at: datetime.datetime | None
    first_position: int
    cases: int
    practice: int
    aided: bool  # each case is answered unaided, and then aided
    concurrent: bool  # each case is answered once, aided
    scale: str
    needs_rating: bool
    marks: str
    shows_report: bool
    questions: list[Wording]
    disputes: list[Dispute]  # all that an adjudicator is asked
    revealed: list[int]
    answers: list[OwnAnswer]


def assignments_of(user: User, dataset: Dataset) -> QuerySet[Assignment]:
    own = user.assignments.filter(study__dataset=dataset).select_related("study")
    return own.exclude(study__state=Study.State.DRAFT)


def readable_now(user: User, dataset: Dataset) -> list[Assignment]:
    return [each for each in assignments_of(user, dataset) if not why_not_reading(each)]


def worklist(assignment: Assignment) -> Worklist:
    study = assignment.study
    sitting = current_sitting(assignment)
    first = sitting.positions.start
    questions = list(study.questions.all())
    numbers = {question.pk: number for number, question in enumerate(questions)}
    adjudicates = assignment.role == Assignment.Role.ADJUDICATOR
    return Worklist(
        role=assignment.role,
        sitting=sitting.number,
        sittings=2 if assignment.has_two_sittings else 1,
        washout_ends_at=washout_ends_at(assignment),
        first_position=first,
        cases=len(sitting.positions),
        practice=0 if adjudicates else study.cases.filter(pool=Case.Pool.PRACTICE).count(),
        aided=answers_twice(assignment),
        concurrent=sitting.shows_aid,
        scale=study.scale if assignment.is_reader else Study.Scale.CONFIDENCE,
        needs_rating=needs_rating(assignment),
        marks=study.marks,
        shows_report=_sees_reports(assignment),
        questions=[Wording(name=each.name, definition=each.definition) for each in questions],
        disputes=_disputes(assignment, numbers) if adjudicates and assignment.order else [],
        revealed=list(
            assignment.reveals.filter(position__gte=first).values_list("position", flat=True)
        ),
        answers=[
            OwnAnswer(
                key=str(grade.key),
                position=grade.position,
                question=numbers[grade.question_id],
                aided=grade.aided,
                **_answer_in(grade),
            )
            for grade in newest(assignment.grades.filter(sitting=sitting.number))
        ],
    )


def case_image(assignment: Assignment, position: int, view: str, form: str) -> HttpResponse:
    if view not in VIEWS or form not in ENCODERS:
        raise Http404
    image = getattr(_case_at(assignment, position), view)
    return image_response(image, form) if image else HttpResponse(status=204)


def case_report(assignment: Assignment, position: int) -> str | None:
    """None if the exam has none."""
    case = _case_at(assignment, position)
    if not _sees_reports(assignment):
        raise Refusal("You read this study's cases without their reports.")
    report = Report.objects.filter(exam=case.exam_id, is_current=True).first()
    return report.text if report else None


def _case_at(assignment: Assignment, position: int) -> Case:
    reading = assignment.study.state == Study.State.OPEN and not assignment.replaced_at
    in_sitting = position in current_sitting(assignment).positions
    if not (reading and in_sitting) or is_in_washout(assignment):
        raise Http404
    return Case.objects.get(pk=assignment.order[position])


def _sees_reports(assignment: Assignment) -> bool:
    return assignment.study.panel_sees_report and not assignment.is_reader


def _answer_in(grade: Grade) -> Answer:
    return Answer(
        answer=grade.answer, rating=grade.rating, comment=grade.comment, marks=grade.marks
    )


def _disputes(adjudicator: Assignment, numbers: dict[int, int]) -> list[Dispute]:
    positions = {case: position for position, case in enumerate(adjudicator.order)}
    disputes = [
        Dispute(
            position=positions[case],
            question=numbers[question],
            answers=sorted(map(_answer_in, grades), key=repr),
        )
        for (case, question), grades in disputes_of(adjudicator.study).items()
    ]
    return sorted(disputes, key=lambda dispute: (dispute["position"], dispute["question"]))
