"""The counts that a study's pages and the API show, each made in one place."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count
from pydantic import BaseModel

from review.models import Assignment, Case, Question, Study


class CaseFlow(BaseModel):
    """How many exams each step left, when the cases were drawn."""

    in_split: int
    with_frontal: int
    found: int  # by any question's search


@dataclass(frozen=True)
class CaseCounts:
    flow: CaseFlow
    pools: dict[str, int]  # of the cases that count
    practice: int
    repeats: int
    removed: int  # with their patients, after the study closed

    @property
    def counted(self) -> int:
        return sum(self.pools.values())

    @property
    def to_read(self) -> int:
        return self.counted + self.practice + self.repeats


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


def case_counts(study: Study) -> CaseCounts | None:
    """None while a draft's cases are those of an earlier design."""
    if study.state == Study.State.DRAFT and not study.is_up_to_date:
        return None
    pools = dict(study.cases.order_by("pool").values_list("pool").annotate(Count("pk")))
    practice = pools.pop(Case.Pool.PRACTICE, 0)
    repeats = min(study.repeats, sum(pools.values()))
    removed = 0
    if reader := study.assignments.exclude(order=[]).first():
        drawn = len(set(reader.order))
        repeats = len(reader.order) - drawn
        removed = drawn - practice - sum(pools.values())
    return CaseCounts(CaseFlow.model_validate(study.flow), pools, practice, repeats, removed)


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


def progress_of(assignment: Assignment) -> Progress:
    study = assignment.study
    last_step = assignment.grades.filter(aided=study.is_aided)
    answered = last_step.order_by().values_list("position", "question").distinct()
    answers_by_position = Counter(position for position, _ in answered)
    questions = study.questions.count()
    # A removed patient's case stays in the order, so that later cases keep their positions.
    remaining = set(study.cases.values_list("pk", flat=True))
    return Progress(
        done=sum(count == questions for count in answers_by_position.values()),
        total=sum(case in remaining for case in assignment.order),
    )
