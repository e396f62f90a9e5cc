"""The reference panel: what its members' answers settle, and what goes to the adjudicator."""

import enum
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone

from review.models import Assignment, Case, Grade, Opinion, Study
from review.sampling import reading_order

TRUTHS: dict[str, bool] = {Grade.Answer.PRESENT: True, Grade.Answer.ABSENT: False}
CaseAndQuestion = tuple[int, int]


class Basis(enum.Enum):
    UNANIMOUS = enum.auto()
    MAJORITY = enum.auto()
    ADJUDICATED = enum.auto()
    UNSETTLED = enum.auto()


@dataclass(frozen=True)
class Ruling:
    basis: Basis
    truth: bool | None  # None also if the ruling is that the case cannot be assessed


@dataclass(frozen=True)
class PanelSummary:
    """The counts are of answers: one for each case and question."""

    members: list[Assignment]
    adjudicator: Assignment | None
    unanimous: int
    majority: int
    adjudicated: int
    cannot_assess: int
    unsettled: int


def members_of(study: Study) -> QuerySet[Assignment]:
    """Without those who were replaced: each seat has one vote, and its new holder reads anew."""
    return study.assignments.filter(role=Assignment.Role.PANEL, replaced_at=None)


def adjudicators_of(study: Study) -> QuerySet[Assignment]:
    return study.assignments.filter(role=Assignment.Role.ADJUDICATOR, replaced_at=None)


def panel_has_finished(study: Study) -> bool:
    return not members_of(study).filter(signed_off_at=None).exists()


def rule_on(answers: Sequence[str], seats: int, rule: str) -> Ruling:
    """A majority is of all seats, so that one member who has read on alone decides nothing."""
    for answer, votes in Counter(answers).items():
        if votes == seats:
            return Ruling(Basis.UNANIMOUS, TRUTHS.get(answer))
        if rule == Study.PanelRule.MAJORITY and votes > seats / 2:
            return Ruling(Basis.MAJORITY, TRUTHS.get(answer))
    return Ruling(Basis.UNSETTLED, None)


def disputes_of(study: Study, case_id: int | None = None) -> dict[CaseAndQuestion, list[Grade]]:
    """The members' answers wherever they do not settle the reference, in one case or in all."""
    seats = members_of(study).count()
    return {
        asked: grades
        for asked, grades in _final_grades(members_of(study), case_id).items()
        if rule_on([g.answer for g in grades], seats, study.panel_rule).basis is Basis.UNSETTLED
    }


def call_adjudicator(study: Study) -> None:
    """Hand over the disputes, once no member can change an answer any more."""
    adjudicator = adjudicators_of(study).first()
    if adjudicator and panel_has_finished(study):
        cases = sorted({case for case, _ in disputes_of(study)})
        adjudicator.order = reading_order([], cases, 0, f"{study.seed}:adjudicator")
        adjudicator.began_at = timezone.now()
        adjudicator.save(update_fields=["order", "began_at"])


def rulings_of(study: Study) -> dict[Opinion, Ruling]:
    seats = members_of(study).count()
    by_members = _final_grades(members_of(study))
    by_adjudicator = _final_grades(adjudicators_of(study))
    rulings = {}
    for opinion in Opinion.objects.filter(case__in=study.counted_cases).defer("heat"):
        asked = (opinion.case_id, opinion.question_id)
        answers = [grade.answer for grade in by_members.get(asked, [])]
        rulings[opinion] = rule_on(answers, seats, study.panel_rule)
        if asked in by_adjudicator:
            [decision] = by_adjudicator[asked]
            rulings[opinion] = Ruling(Basis.ADJUDICATED, TRUTHS.get(decision.answer))
    return rulings


def adopt_rulings(study: Study) -> None:
    """Make them the study's reference standard."""
    settled = []
    for opinion, ruling in rulings_of(study).items():
        if ruling.truth is not None:
            opinion.reference = ruling.truth
            opinion.reference_source = Study.Reference.PANEL
            settled.append(opinion)
    Opinion.objects.bulk_update(settled, ["reference", "reference_source"], batch_size=500)
    if settled:
        study.reference = Study.Reference.PANEL
        study.save(update_fields=["reference"])


def panel_summary(study: Study) -> PanelSummary | None:
    if not study.has_panel:
        return None
    rulings = rulings_of(study).values()
    settled = Counter(ruling.basis for ruling in rulings if ruling.truth is not None)
    unsettled = sum(ruling.basis is Basis.UNSETTLED for ruling in rulings)
    return PanelSummary(
        members=list(members_of(study).select_related("user")),
        adjudicator=adjudicators_of(study).select_related("user").first(),
        unanimous=settled[Basis.UNANIMOUS],
        majority=settled[Basis.MAJORITY],
        adjudicated=settled[Basis.ADJUDICATED],
        cannot_assess=len(rulings) - settled.total() - unsettled,
        unsettled=unsettled,
    )


def _final_grades(
    people: QuerySet[Assignment], case_id: int | None = None
) -> dict[CaseAndQuestion, list[Grade]]:
    grades = Grade.objects.filter(assignment__in=people).exclude(case__pool=Case.Pool.PRACTICE)
    if case_id:
        grades = grades.filter(case=case_id)
    newest = {(grade.assignment_id, grade.case_id, grade.question_id): grade for grade in grades}
    final = defaultdict(list)
    for (_, case, question), grade in sorted(newest.items()):
        final[case, question].append(grade)
    return dict(final)
