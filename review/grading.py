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
from review.marks import MAX_MARKS, Mark, check_marks
from review.models import Assignment, Case, Grade, Opinion, Question, Study
from review.panels import call_adjudicator, disputes_of
from review.sittings import Sitting, answers_twice, current_sitting, is_in_washout, why_not_reading

LOWEST_PRESENT_RATING = 4
LOWEST_PRESENT_SCORE = 50
KEY_IS_TAKEN = "That key belongs to another answer, so this one was not saved. Send a new key."


class GivenAnswer(BaseModel):
    key: uuid.UUID
    position: int = Field(ge=0, le=2**31 - 1)
    question: int = Field(ge=0)  # its place among the study's questions
    aided: bool = False
    answer: Grade.Answer
    rating: int | None = Field(default=None, ge=0, le=100)
    marks: list[Mark] = Field(default=[], max_length=MAX_MARKS)
    comment: str = Field(default="", max_length=2000, pattern=r"^[^\x00]*$")
    seconds: float = Field(default=0, ge=0, le=86_400)
    # The key of the answer that the reader's page held for this step, or None if it held none.
    # With it, an answer that has waited offline cannot overrule one that was given meanwhile.
    replaces: uuid.UUID | None = None


class ModelOutput(TypedDict):
    score: float | None
    threshold: float | None
    scale: str
    heat: list[list[list[float]]]  # views x height x width


def newest(grades: Iterable[Grade]) -> list[Grade]:
    """Of grades in the order given, the last for each reader, position, question and step."""
    return list({(g.assignment_id, g.position, g.question_id, g.aided): g for g in grades}.values())


def is_repeat(grade: Grade) -> bool:
    order = grade.assignment.order
    start = len(order) // 2 if grade.sitting == 2 else 0
    return order.index(grade.case_id, start) != grade.position


def would_count(grade: Grade) -> bool:
    """Whether it goes into the statistics, unless a later answer has replaced it."""
    is_practice = grade.case.pool == Case.Pool.PRACTICE
    return grade.assignment.is_reader and not is_practice and not is_repeat(grade)


def study_grades(study: Study) -> list[Grade]:
    """Every row, the panel's too, oldest first, with its case and assignment at hand."""
    assignments = study.assignments.select_related("user").in_bulk()
    cases = study.cases.select_related("exam", "frontal", "lateral").in_bulk()
    grades = list(Grade.objects.filter(assignment__study=study))
    for grade in grades:
        grade.assignment, grade.case = assignments[grade.assignment_id], cases[grade.case_id]
    return grades


def counted_grades(study: Study, repeats: bool = False) -> list[Grade]:
    """The readers' final answers without practice: the first readings, or else the hidden repeats.

    There is at most one first reading for each reader, case, question and treatment (`aided`).
    """
    final = newest(grade for grade in study_grades(study) if grade.assignment.is_reader)
    return [g for g in final if g.case.pool != Case.Pool.PRACTICE and is_repeat(g) == repeats]


def needs_rating(assignment: Assignment) -> bool:
    """A panel says only what is there. Readers rate wherever an AUC may be asked of them."""
    study = assignment.study
    return assignment.is_reader and (
        study.is_aided
        or study.scale == Study.Scale.SCORE
        or study.primary_endpoint == Study.Endpoint.AUC
    )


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
    sitting = _require_reading(assignment, given.position)
    _require_right_step(assignment, sitting, given)
    _require_fitting_rating(assignment, given)
    case_id = assignment.order[given.position]
    _require_asked(assignment, case_id, questions[given.question])
    if given.marks:
        check_marks(study, study.cases.get(pk=case_id), given.marks)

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
            case_id=case_id,
            sitting=sitting.number,
            question=questions[given.question],
            **given.model_dump(exclude={"question", "replaces"}),
        )
    except IntegrityError:  # Another study, under a lock of its own, took the key just now.
        raise Refusal(KEY_IS_TAKEN) from None


@transaction.atomic
def reveal_aid(assignment: Assignment, position: int) -> list[ModelOutput]:
    """The model's output for each question. Asking for it locks the unaided answers."""
    study, assignment = _locked(assignment)
    sitting = _require_reading(assignment, position)
    if not study.is_aided:
        raise Refusal("This study is unaided.")
    if answers_twice(assignment):
        answered = assignment.grades.filter(position=position).values_list("question", flat=True)
        if len(set(answered)) < study.questions.count():
            raise Refusal("Answer unaided first.")
    elif not sitting.shows_aid:
        raise Refusal("You read these cases without the model.")
    assignment.reveals.get_or_create(position=position)
    opinions = Opinion.objects.filter(case=assignment.order[position]).select_related("question")
    return [
        ModelOutput(
            score=each.score,
            threshold=each.question.threshold,
            scale=each.question.score_scale,
            heat=each.heat,
        )
        for each in opinions
    ]


@transaction.atomic
def sign_off(assignment: Assignment, sitting_number: int | None = None) -> None:
    """End the current sitting. Naming it keeps a late second request from ending the next."""
    study, assignment = _locked(assignment)
    sitting = current_sitting(assignment)
    if assignment.signed_off_at or (sitting_number or sitting.number) < sitting.number:
        return
    if sitting_number is None and is_in_washout(assignment):
        return
    _require_reading(assignment, sitting.positions.start)
    progress = progress_of(assignment, sitting.positions)
    if left := progress.total - progress.done:
        raise Refusal(f"{left} of your cases still need an answer.")
    if assignment.has_two_sittings and sitting.number == 1:
        assignment.first_sitting_ended_at = timezone.now()
    else:
        assignment.signed_off_at = timezone.now()
    assignment.save()
    audit(assignment.user, study.dataset, "signed off", study=study.pk, sitting=sitting.number)
    if assignment.role == Assignment.Role.PANEL:
        call_adjudicator(study)


def _locked(assignment: Assignment) -> tuple[Study, Assignment]:
    # The study's row, so that a grade is either in before the study closes or refused.
    study = Study.objects.select_for_update(no_key=True).get(pk=assignment.study_id)
    return study, study.assignments.get(pk=assignment.pk)


def _require_reading(assignment: Assignment, position: int) -> Sitting:
    if cause := why_not_reading(assignment):
        raise Refusal(cause)
    sitting = current_sitting(assignment)
    if position < sitting.positions.start:
        raise Refusal("You have signed off your first sitting, so its answers are final.")
    if position not in sitting.positions:
        raise Refusal("This study has no such case.")
    return sitting


def _says_the_same(grade: Grade, given: GivenAnswer) -> bool:
    said = given.model_dump(include={"answer", "rating", "comment", "marks"})
    return all(getattr(grade, name) == value for name, value in said.items())


def _require_right_step(assignment: Assignment, sitting: Sitting, given: GivenAnswer) -> None:
    revealed = assignment.reveals.filter(position=given.position).exists()
    if sitting.shows_aid and not given.aided:
        raise Refusal("In this sitting you read with the model, so every answer is an aided one.")
    if revealed and not given.aided:
        raise Refusal("The unaided answer is locked, because the model's has been shown.")
    if given.aided and not revealed:
        raise Refusal("An aided answer comes after the model's has been shown.")


def _require_asked(assignment: Assignment, case_id: int, question: Question) -> None:
    is_adjudicator = assignment.role == Assignment.Role.ADJUDICATOR
    if is_adjudicator and (case_id, question.pk) not in disputes_of(assignment.study, case_id):
        raise Refusal("The panel has settled this question, so it is not yours to answer.")


def _require_fitting_rating(assignment: Assignment, given: GivenAnswer) -> None:
    on_scores = assignment.study.scale == Study.Scale.SCORE and assignment.is_reader
    if given.rating is None:
        if needs_rating(assignment) and given.answer != Grade.Answer.CANNOT_ASSESS:
            wanted = "a score from 0 to 100" if on_scores else "a rating from 1 to 6"
            raise Refusal(f"This study needs {wanted} with every answer.")
    elif on_scores:
        if given.answer != ("present" if given.rating >= LOWEST_PRESENT_SCORE else "absent"):
            raise Refusal("Scores of 0 to 49 go with absent, and 50 to 100 with present.")
    elif not 1 <= given.rating <= 6:
        raise Refusal("A rating in this study is from 1 to 6.")
    elif given.answer != ("present" if given.rating >= LOWEST_PRESENT_RATING else "absent"):
        raise Refusal("Ratings 1 to 3 go with absent, and 4 to 6 with present.")
