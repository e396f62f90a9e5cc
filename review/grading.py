"""A reader's answers. Readers know a case only by its position in their own order."""

import uuid
from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.audit import audit
from common.refusal import Refusal
from review.models import Assignment, Case, Grade, Opinion, Study

LOWEST_PRESENT_RATING = 4


class GivenAnswer(BaseModel):
    key: uuid.UUID
    position: int = Field(ge=0)
    question: int = Field(ge=0)  # its place among the study's questions
    aided: bool = False
    answer: Grade.Answer
    rating: int | None = Field(default=None, ge=1, le=6)
    comment: str = Field(default="", max_length=2000, pattern=r"^[^\x00]*$")
    seconds: float = Field(default=0, ge=0, le=86_400)


def newest(grades: Iterable[Grade]) -> list[Grade]:
    """Of grades in the order given, the last for each reader, position, question and step."""
    return list({(g.assignment_id, g.position, g.question_id, g.aided): g for g in grades}.values())


def is_repeat(grade: Grade) -> bool:
    return grade.assignment.order.index(grade.case_id) != grade.position


def study_grades(study: Study) -> list[Grade]:
    """Every row, oldest first, with its case and assignment at hand."""
    assignments = study.assignments.select_related("user").in_bulk()
    cases = study.cases.select_related("exam", "frontal", "lateral").in_bulk()
    grades = list(Grade.objects.filter(assignment__study=study))
    for grade in grades:
        grade.assignment, grade.case = assignments[grade.assignment_id], cases[grade.case_id]
    return grades


def counted_grades(study: Study, repeats: bool = False) -> list[Grade]:
    """The final answers without practice: the first readings, or else the hidden repeats."""
    final = newest(study_grades(study))
    return [g for g in final if g.case.pool != Case.Pool.PRACTICE and is_repeat(g) == repeats]


def cases_done(assignment: Assignment) -> int:
    last_step = assignment.grades.filter(aided=assignment.study.is_aided)
    answered = last_step.order_by().values_list("position", "question").distinct()
    positions = [position for position, _ in answered]
    questions = assignment.study.questions.count()
    return sum(count == questions for count in Counter(positions).values())


@transaction.atomic
def save_grade(assignment: Assignment, given: GivenAnswer) -> None:
    study, assignment = _locked(assignment)
    # Before any refusal: an answer whose receipt got lost is saved, whatever has happened since.
    if assignment.grades.filter(key=given.key).exists():
        return
    _require_reading(study, assignment, given.position)
    questions = list(study.questions.all())
    if given.question >= len(questions):
        raise Refusal("This study has no such question.")
    revealed = assignment.reveals.filter(position=given.position).exists()
    if given.aided != revealed:
        raise Refusal(
            "The unaided answer is locked, because the model's has been shown."
            if revealed
            else "An aided answer comes after the model's has been shown."
        )
    if given.rating is None:
        if study.is_aided and given.answer != Grade.Answer.CANNOT_ASSESS:
            raise Refusal("This study needs a rating from 1 to 6 with every answer.")
    elif given.answer != ("present" if given.rating >= LOWEST_PRESENT_RATING else "absent"):
        raise Refusal("Ratings 1 to 3 go with absent, and 4 to 6 with present.")
    assignment.grades.create(
        case_id=assignment.order[given.position],
        question=questions[given.question],
        **given.model_dump(exclude={"question"}),
    )


@transaction.atomic
def reveal_aid(assignment: Assignment, position: int) -> list[dict[str, Any]]:
    """The model's output for each question. Asking for it locks the unaided answers."""
    study, assignment = _locked(assignment)
    _require_reading(study, assignment, position)
    if not study.is_aided:
        raise Refusal("This study is unaided.")
    answered = set(assignment.grades.filter(position=position).values_list("question", flat=True))
    if len(answered) < study.questions.count():
        raise Refusal("Answer unaided first.")
    assignment.reveals.get_or_create(position=position)
    opinions = Opinion.objects.filter(case=assignment.order[position]).select_related("question")
    return [
        {"score": each.score, "threshold": each.question.threshold, "heat": each.heat}
        for each in opinions
    ]


@transaction.atomic
def sign_off(assignment: Assignment) -> None:
    study, assignment = _locked(assignment)
    if assignment.signed_off_at:
        return
    _require_reading(study, assignment, 0)
    if left := len(assignment.order) - cases_done(assignment):
        raise Refusal(f"{left} of your cases still need an answer.")
    assignment.signed_off_at = timezone.now()
    assignment.save()
    audit(assignment.user, study.dataset, "signed off", study=study.pk)


def _locked(assignment: Assignment) -> tuple[Study, Assignment]:
    # The study's row, so that a grade is either in before the study closes or refused.
    study = Study.objects.select_for_update(no_key=True).get(pk=assignment.study_id)
    return study, study.assignments.get(pk=assignment.pk)


def _require_reading(study: Study, assignment: Assignment, position: int) -> None:
    if study.state != Study.State.OPEN:
        raise Refusal("This study is closed.")
    if assignment.replaced_at:
        raise Refusal("Another reader has taken your place in this study.")
    if assignment.signed_off_at:
        raise Refusal("You have signed off, so your answers are final.")
    if position >= len(assignment.order):
        raise Refusal("This study has no such case.")
