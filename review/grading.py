"""A reader's answers. Readers know a case only by its position in their own order."""

import uuid
from collections.abc import Iterable
from typing import TypedDict

from django.db import IntegrityError, transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from accounts.audit import audit
from common.refusal import Refusal
from review.counts import progress_of
from review.models import Assignment, Case, Grade, Opinion, Study

LOWEST_PRESENT_RATING = 4
KEY_IS_TAKEN = "That key belongs to another answer, so this one was not saved. Send a new key."


class GivenAnswer(BaseModel):
    key: uuid.UUID
    position: int = Field(ge=0, le=2**31 - 1)
    question: int = Field(ge=0)  # its place among the study's questions
    aided: bool = False
    answer: Grade.Answer
    rating: int | None = Field(default=None, ge=1, le=6)
    comment: str = Field(default="", max_length=2000, pattern=r"^[^\x00]*$")
    seconds: float = Field(default=0, ge=0, le=86_400)
    # The key of the answer that the reader's page held for this step, or None if it held none.
    # With it, an answer that has waited offline cannot overrule one that was given meanwhile.
    replaces: uuid.UUID | None = None


class ModelOutput(TypedDict):
    score: float | None
    threshold: float | None
    heat: list[list[list[float]]]  # views x height x width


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


@transaction.atomic
def save_grade(assignment: Assignment, given: GivenAnswer) -> None:
    study, assignment = _locked(assignment)
    questions = list(study.questions.all())
    if given.question >= len(questions):
        raise Refusal("This study has no such question.")
    same_step = assignment.grades.filter(
        position=given.position, question=questions[given.question], aided=given.aided
    )
    # Before any other refusal: an answer whose receipt got lost is saved, whatever happened since.
    if earlier := Grade.objects.filter(key=given.key).first():
        if same_step.contains(earlier) and _says_the_same(earlier, given):
            return
        raise Refusal(KEY_IS_TAKEN)
    _require_reading(study, assignment, given.position)
    _require_right_step(assignment, given)
    _require_fitting_rating(study, given)

    standing = same_step.last()
    if standing and "replaces" in given.model_fields_set and given.replaces != standing.key:
        if _says_the_same(standing, given):
            return
        raise Refusal(
            "You have given this case another answer, in another window or on another computer, "
            f"and that one stands: {standing.answer}. Go back to the case to change it."
        )
    try:
        assignment.grades.create(
            case_id=assignment.order[given.position],
            question=questions[given.question],
            **given.model_dump(exclude={"question", "replaces"}),
        )
    except IntegrityError:  # Another study, under a lock of its own, took the key just now.
        raise Refusal(KEY_IS_TAKEN) from None


@transaction.atomic
def reveal_aid(assignment: Assignment, position: int) -> list[ModelOutput]:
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
        ModelOutput(score=each.score, threshold=each.question.threshold, heat=each.heat)
        for each in opinions
    ]


@transaction.atomic
def sign_off(assignment: Assignment) -> None:
    study, assignment = _locked(assignment)
    if assignment.signed_off_at:
        return
    _require_reading(study, assignment, 0)
    progress = progress_of(assignment)
    if left := progress.total - progress.done:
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


def _says_the_same(grade: Grade, given: GivenAnswer) -> bool:
    return (grade.answer, grade.rating, grade.comment) == (
        given.answer,
        given.rating,
        given.comment,
    )


def _require_right_step(assignment: Assignment, given: GivenAnswer) -> None:
    revealed = assignment.reveals.filter(position=given.position).exists()
    if revealed and not given.aided:
        raise Refusal("The unaided answer is locked, because the model's has been shown.")
    if given.aided and not revealed:
        raise Refusal("An aided answer comes after the model's has been shown.")


def _require_fitting_rating(study: Study, given: GivenAnswer) -> None:
    if given.rating is None:
        if study.is_aided and given.answer != Grade.Answer.CANNOT_ASSESS:
            raise Refusal("This study needs a rating from 1 to 6 with every answer.")
    elif given.answer != ("present" if given.rating >= LOWEST_PRESENT_RATING else "absent"):
        raise Refusal("Ratings 1 to 3 go with absent, and 4 to 6 with present.")
