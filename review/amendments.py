"""The few things that an organiser may change once a study is open. Each change is listed."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from accounts.models import User
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of
from review.blinding import disclose
from review.deviations import list_deviation
from review.models import Deviation, Study
from review.studies import locked

NO_PROTOCOL_YET = "A draft has no protocol yet. Change its design instead."


@dataclass(frozen=True)
class Experience:
    assignment: int
    years_of_experience: int | None
    specialty: str


@dataclass(frozen=True)
class Amendment:
    """Whatever is None or left out stays as it is."""

    reason: str
    instructions: str | None = None
    washout_days: int | None = None
    experience: Sequence[Experience] = ()
    note: str = ""  # something that happened outside Readroom


def amendable_version(study: Study) -> str:
    people = list(study.assignments.values_list("pk", "years_of_experience", "specialty"))
    return version_of(study.state, study.instructions, study.washout_days, people)


@transaction.atomic
def amend(study: Study, by: User, amendment: Amendment, seen: str | None = None) -> list[Deviation]:
    """The deviations that it adds: none if all is so already."""
    if study.state == Study.State.DRAFT:
        raise Refusal(NO_PROTOCOL_YET)
    study = disclose(by, locked(study, study.state))
    require_unchanged(seen, amendable_version(study), "This study")
    changes = _change_conduct(study, amendment)
    for experience in amendment.experience:
        changes += _change_experience(study, experience)
    listed = [
        list_deviation(study, by, Deviation.Kind.AMENDED, change, amendment.reason)
        for change in changes
    ]
    note, reason = amendment.note, amendment.reason
    if note and not study.deviations.filter(description=note, reason=reason).exists():
        listed.append(list_deviation(study, by, Deviation.Kind.NOTED, note, reason))
    return listed


def _change_conduct(study: Study, amendment: Amendment) -> list[str]:
    changes = []
    text, days = amendment.instructions, amendment.washout_days
    if text is not None and text.split() != study.instructions.split():
        changes.append(f"The instructions became: “{text}”")
        study.instructions = text
    if days is not None and days != study.washout_days:
        if not study.is_crossover:
            raise Refusal("Only a cross-over study has a washout.")
        changes.append(f"The washout was changed from {study.washout_days} to {days} days.")
        study.washout_days = days
    if changes and study.state == Study.State.CLOSED:
        raise Refusal("This study is closed, so its instructions and washout stay as they were.")
    study.save(update_fields=["instructions", "washout_days"])
    return changes


def _change_experience(study: Study, given: Experience) -> list[str]:
    person = study.assignments.filter(pk=given.assignment).first()
    if person is None:
        raise Refusal(f"This study has no reader with the id {given.assignment}.")
    was = person.experience
    person.years_of_experience, person.specialty = given.years_of_experience, given.specialty
    if person.experience == was:
        return []
    person.save(update_fields=["years_of_experience", "specialty"])
    return [f"The experience of {person.user} was changed from “{was}” to “{person.experience}”."]
