"""Studies with an outside model, a panel or two sittings, and ways to read them."""

import datetime

from django.db.models import F

from review import grading, studies
from review.sittings import current_sitting
from tests.database.building import draft_study, grade, member
from tests.database.validation.scores.scoring import import_scores, score_every_exam


def vendor(dataset, name="Vendor"):
    return import_scores(dataset, score_every_exam(dataset), name)


def open_trial(dataset, by, readers, panel=(), adjudicator=None, **design):
    """People are named, and made readers of the dataset if they are not."""
    study = draft_study(dataset, by, **design)
    for role, names in (("reader", readers), ("panel", panel), ("adjudicator", [adjudicator])):
        for name in filter(None, names):
            studies.assign(study, by, member(dataset, name, "reader"), role=role)
    studies.open_study(study, by)
    study.refresh_from_db()
    return study


def part(study, name):
    return study.assignments.get(user__username=name)


def read_sitting(assignment, says=lambda case: {"answer": "absent", "rating": 1}):
    """Answer every case of the current sitting, and sign it off. `says` is given the case's id."""
    assignment.refresh_from_db()
    sitting = current_sitting(assignment)
    for position in sitting.positions:
        if sitting.shows_aid:
            grading.reveal_aid(assignment, position)
        grade(assignment, position, aided=sitting.shows_aid, **says(assignment.order[position]))
    grading.sign_off(assignment)
    assignment.refresh_from_db()


def let_pass(study, **time):
    """For the readers who are in their washout."""
    earlier = F("first_sitting_ended_at") - datetime.timedelta(**time)
    study.assignments.update(first_sitting_ended_at=earlier)
