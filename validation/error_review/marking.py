"""Saving a reviewer's marks, and what the marks of several people come to."""

import uuid
from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction
from pydantic import BaseModel, Field

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from training.models import Run
from validation.error_review.calls import answers_for, cell_in
from validation.error_review.models import Answer, ErrorMark, Reviewed
from validation.reports.cells import Cell


class GivenMark(BaseModel):
    key: uuid.UUID
    exam: int = Field(ge=1, lt=2**53)
    finding: str
    answer: Answer


@dataclass
class MarkedCall:
    """The marks that stand on one exam and finding, one for each person."""

    marks: list[ErrorMark]

    @property
    def cell(self) -> Cell:
        return Cell(self.marks[0].cell)

    @property
    def outcome(self) -> Answer | None:
        """What those who could tell say. None if they disagree."""
        told = {Answer(mark.answer) for mark in self.marks} - {Answer.CANNOT_TELL}
        if len(told) > 1:
            return None
        return told.pop() if told else Answer.CANNOT_TELL


def save_mark(reviewed: Reviewed, by: User, given: GivenMark) -> ErrorMark:
    cell = cell_in(reviewed, given.exam, given.finding)
    allowed = [*answers_for(cell), Answer.NONE]
    if given.answer not in allowed:
        raise Refusal(f"This call is a {cell}, so its answer is one of: {', '.join(allowed)}.")
    subject = "run" if isinstance(reviewed, Run) else "validation"
    content = {
        f"{subject}_id": reviewed.pk,
        "exam_id": given.exam,
        "finding": given.finding,
        "cell": cell.value,
        "answer": given.answer.value,
        "user_id": by.pk,
    }
    with transaction.atomic():
        # Deleting a validation takes the same lock.
        dataset = Dataset.objects.select_for_update(no_key=True).get(pk=reviewed.dataset_id)
        is_there = type(reviewed).objects.filter(pk=reviewed.pk).exists()
        if not is_there or not dataset.exams.filter(pk=given.exam).exists():
            raise Refusal(f"{reviewed} or this exam has been deleted since you opened the page.")
        mark, is_new = ErrorMark.objects.get_or_create(key=given.key, defaults=content)
        if is_new:
            audit(by, dataset, "error marked", **{subject: reviewed.pk}, exam=given.exam)
    if any(getattr(mark, name) != value for name, value in content.items()):
        raise Refusal("That key belongs to another mark, so this one was not saved.")
    return mark


def marked_calls(
    reviewed: Reviewed, finding: str | None = None
) -> dict[tuple[int, str], MarkedCall]:
    """By exam and finding, in the order in which they were first marked."""
    marks = reviewed.error_marks.select_related("user", "exam")
    if finding is not None:
        marks = marks.filter(finding=finding)
    newest = {(mark.exam_id, mark.finding, mark.user_id): mark for mark in marks}
    standing = defaultdict(list)
    for mark in newest.values():
        if mark.answer != Answer.NONE:
            standing[mark.exam_id, mark.finding].append(mark)
    return {call: MarkedCall(own) for call, own in standing.items()}
