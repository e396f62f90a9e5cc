"""Where each of a study's people stands, for its organiser."""

import datetime
import statistics
from dataclasses import dataclass

from django.db.models import Max, Sum
from django.utils import timezone

from accounts.models import User
from review.blinding import is_withheld, sees_progress
from review.counts import Progress, progress_of
from review.models import Assignment, Study
from review.panels import panel_has_finished
from review.sittings import current_sitting, is_in_washout, washout_ends_at, why_not_reading

IDLE_DAYS = 7
LAG = 0.25  # of all that there is to read


@dataclass
class Standing:
    assignment: Assignment
    progress: Progress | None = None  # None if it is withheld from whoever asks, as is the rest
    status: str = "withheld"
    washout_ends_at: datetime.datetime | None = None
    last_answer_at: datetime.datetime | None = None
    behind: str = ""  # why, if they are
    seconds: float | None = None
    seen_before: int | None = None


def standings(study: Study, user: User) -> list[Standing]:
    withheld = is_withheld(user, study)
    with_progress = sees_progress(user, study)
    people = study.assignments.select_related("user").annotate(
        seconds=Sum("grades__seconds"), last_answer_at=Max("grades__created_at")
    )
    rows = []
    for person in people.order_by("pk"):
        row = Standing(person)
        rows.append(row)
        # The adjudicator's number of cases would tell a reader how hard the panel found them.
        if not with_progress or (withheld and person.role == Assignment.Role.ADJUDICATOR):
            continue
        row.progress = progress_of(person)
        row.status = _status(person, row.progress)
        row.washout_ends_at = washout_ends_at(person)
        row.last_answer_at = person.last_answer_at
        if not withheld:
            row.seconds, row.seen_before = person.seconds, person.seen_before
    for row in rows:
        row.behind = _why_behind(row, rows)
    return rows


def unfinished_people(study: Study) -> list[Assignment]:
    """Those who have yet to sign off. An adjudicator with nothing to settle need not."""
    active = study.assignments.filter(replaced_at=None, signed_off_at=None).select_related("user")
    return [person for person in active if person.order or not panel_has_finished(study)]


def _status(person: Assignment, progress: Progress) -> str:
    study = person.study
    if study.state == Study.State.DRAFT:
        return "assigned"
    if person.replaced_at:
        return "replaced"
    if person.signed_off_at:
        return "signed off"
    if not person.order:
        return "nothing to settle" if panel_has_finished(study) else "waiting for the panel"
    if study.state == Study.State.CLOSED:
        return "did not sign off"
    if is_in_washout(person):
        return "in washout"
    # It matters most after a first sitting, since the washout starts only then.
    in_sitting = progress_of(person, current_sitting(person).positions)
    if in_sitting.done == in_sitting.total:
        return "has yet to sign off"
    if person.has_two_sittings:
        return "second sitting" if person.first_sitting_ended_at else "first sitting"
    return "reading" if progress.done else "not begun"


def _why_behind(row: Standing, rows: list[Standing]) -> str:
    person = row.assignment
    if row.progress is None or why_not_reading(person):
        return ""
    moments = [row.last_answer_at, row.washout_ends_at, person.began_at, person.study.opened_at]
    idle = timezone.now() - max(moment for moment in moments if moment)
    if idle.days >= IDLE_DAYS:
        return f"no answer for {idle.days} days"
    peers = [
        other.progress.share
        for other in rows
        if other is not row
        and other.progress
        and other.assignment.role == person.role
        and not other.assignment.replaced_at
    ]
    if peers and statistics.median(peers) - row.progress.share >= LAG:
        return "well short of the others"
    return ""
