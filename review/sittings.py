"""Which part of their order someone may read now, and the washout between two sittings.

Positions run on from the first sitting into the second. So an answer that has waited in a browser
can never land in the wrong sitting.
"""

import datetime
from dataclasses import dataclass

from django.utils import timezone
from django.utils.formats import date_format

from review.models import Assignment, Study


@dataclass(frozen=True)
class Sitting:
    number: int
    positions: range
    shows_aid: bool  # together with the images, so that every answer in it is aided


def current_sitting(assignment: Assignment) -> Sitting:
    """The second one from the moment that the first is signed off, washout included."""
    length = len(assignment.order)
    if not assignment.has_two_sittings:
        concurrent = assignment.is_reader and assignment.study.design == Study.Design.CONCURRENT
        return Sitting(1, range(length), concurrent)
    if assignment.first_sitting_ended_at is None:
        return Sitting(1, range(length // 2), bool(assignment.aided_first))
    return Sitting(2, range(length // 2, length), not assignment.aided_first)


def answers_twice(assignment: Assignment) -> bool:
    """Whether each case is answered unaided and then, straight away, aided."""
    return assignment.is_reader and assignment.study.is_sequential


def washout_ends_at(assignment: Assignment) -> datetime.datetime | None:
    if assignment.first_sitting_ended_at is None:
        return None
    washout = datetime.timedelta(days=assignment.study.washout_days)
    return assignment.first_sitting_ended_at + washout


def is_in_washout(assignment: Assignment) -> bool:
    end = washout_ends_at(assignment)
    if end is None or timezone.now() >= end:
        return False
    # A washout that is lengthened does not stop someone who has begun the second sitting.
    return not assignment.grades.filter(sitting=2).exists()


def why_not_reading(assignment: Assignment) -> str:
    """Empty if they may read now."""
    if assignment.study.state != Study.State.OPEN:
        return "This study is closed."
    if assignment.replaced_at:
        return "Another reader has taken your place in this study."
    if assignment.signed_off_at:
        return "You have signed off, so your answers are final."
    if is_in_washout(assignment):
        end = date_format(timezone.localtime(washout_ends_at(assignment)), "j F Y, H:i T")
        return f"Your first sitting is signed off, and the second opens on {end}."
    if not assignment.order:
        return "You settle the cases on which the panel disagrees, and it has left you none so far."
    return ""


def washouts(study: Study) -> dict[Assignment, float]:
    """The days from the end of a reader's first sitting to their first answer in the second."""
    days = {}
    for reader in study.readers.select_related("user"):
        resumed = reader.grades.filter(sitting=2).first()
        if resumed and reader.first_sitting_ended_at:
            pause = resumed.created_at - reader.first_sitting_ended_at
            days[reader] = pause / datetime.timedelta(days=1)
    return days
