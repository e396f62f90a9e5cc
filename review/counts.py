"""The counts that a study's pages and the API show, each made in one place."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count
from pydantic import BaseModel

from review.models import Assignment, Case, Question, Study
from review.panels import disputes_of
from review.sittings import answers_twice


class CaseFlow(BaseModel):
    """How many exams each step left, when the cases were drawn."""

    in_split: int  # or in the cohort
    with_frontal: int
    in_table: int | None = None  # of an outside model, if the draw was among those alone
    found: int  # by any question's search
    # In sentences: the runs and validations that had been tested on some of the cases by then.
    tested_before: list[str] = []


@dataclass(frozen=True)
class CaseCounts:
    flow: CaseFlow
    pools: dict[str, int]  # of the cases that count
    strata: dict[str, int]  # likewise; empty unless the draw was stratified
    groups: int
    practice: int
    repeats: int
    removed: int  # with their patients, after the study closed

    @property
    def counted(self) -> int:
        return sum(self.pools.values())

    @property
    def to_read(self) -> int:
        """In one sitting, by a reader of the largest group."""
        return math.ceil(self.counted / self.groups) + self.practice + self.repeats


@dataclass(frozen=True)
class QuestionCounts:
    question: Question
    sentences: int  # that its search found
    struck: int
    positive: int  # of the cases that count, by the report


class Progress(NamedTuple):
    """Of all that a reader is shown, with practice cases and hidden repeats."""

    done: int
    total: int

    @property
    def share(self) -> float:
        return self.done / self.total if self.total else 0


def case_counts(study: Study) -> CaseCounts | None:
    """None while a draft's cases are those of an earlier design."""
    if study.state == Study.State.DRAFT and not study.is_up_to_date:
        return None
    pools = dict(study.cases.order_by("pool").values_list("pool").annotate(Count("pk")))
    practice = pools.pop(Case.Pool.PRACTICE, 0)
    stratified = study.counted_cases.exclude(stratum="").order_by("stratum")
    repeats = min(study.repeats, math.ceil(sum(pools.values()) / study.groups))
    removed = 0
    if readers := list(study.readers.exclude(order=[])):
        drawn = {case for reader in readers for case in reader.order}
        removed = len(drawn) - practice - sum(pools.values())
        if study.repeats:
            repeats = max(len(reader.order) - len(set(reader.order)) for reader in readers)
    return CaseCounts(
        flow=CaseFlow.model_validate(study.flow),
        pools=pools,
        strata=dict(stratified.values_list("stratum").annotate(Count("pk"))),
        groups=study.groups,
        practice=practice,
        repeats=repeats,
        removed=removed,
    )


def question_counts(study: Study) -> list[QuestionCounts]:
    return [
        QuestionCounts(
            question=question,
            sentences=question.search.hits.count(),
            struck=question.search.hits.filter(is_struck=True).count(),
            positive=question.opinions.filter(case__in=study.counted_cases, report=True).count(),
        )
        for question in study.questions.select_related("search")
    ]


def progress_of(assignment: Assignment, positions: range | None = None) -> Progress:
    """Over both sittings, unless `positions` names one."""
    if not assignment.order:
        return Progress(done=0, total=0)
    study = assignment.study
    grades = assignment.grades.order_by()
    last_step = grades.filter(aided=True) if answers_twice(assignment) else grades
    answers = Counter(
        position for position, _ in set(last_step.values_list("position", "question"))
    )
    if assignment.role == Assignment.Role.ADJUDICATOR:
        asked = dict(Counter(case for case, _ in disputes_of(study)))
    else:
        asked = dict.fromkeys(study.cases.values_list("pk", flat=True), study.questions.count())
    # A removed patient's case stays in the order, so that later cases keep their positions.
    is_done = [
        answers[position] == asked[case]
        for position, case in enumerate(assignment.order)
        if case in asked and (positions is None or position in positions)
    ]
    return Progress(done=sum(is_done), total=len(is_done))
