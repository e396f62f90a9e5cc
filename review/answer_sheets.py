"""A study's final answers as arrays, with a row for each case and a column for each reader."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.text import slugify
from numpy.typing import NDArray

from review.grading import is_repeat, newest, study_grades
from review.models import Assignment, Case, Grade, Question, Study
from review.results import AIDED, UNAIDED
from review.stats.agreement import Answers
from review.stats.readings import Endpoint, Ratings
from review.stats.standalone import pair_up

NUMBERS: dict[str, float] = {Grade.Answer.PRESENT: 1, Grade.Answer.ABSENT: 0}


@dataclass
class AnswerSheet:
    """All that was said on one question. NaN is no answer, or "cannot assess"."""

    question: Question
    readers: list[str]  # by their numbers
    answers: dict[str, Answers]  # by treatment, aided first; likewise the ratings
    ratings: dict[str, Answers]
    repeated: Answers
    cannot_assess: int  # under the baseline
    report: Answers  # by case, like the rest
    scores: Answers
    truth: Answers

    @property
    def baseline(self) -> str:
        """The treatment under which readers are set against each other and against a model."""
        return UNAIDED if UNAIDED in self.answers else AIDED

    @property
    def file_stem(self) -> str:
        """Two findings' names can have one slug, so it has the question's id too."""
        return slugify(f"{self.question.pk} {self.question.name}")

    @property
    def model(self) -> Answers | None:
        threshold = self.question.threshold
        return None if threshold is None else calls_of(self.scores, threshold)

    @property
    def is_rated(self) -> bool:
        """Where ratings are optional, an AUC of those that were given would be of chosen cases."""
        return all(
            np.array_equal(np.isnan(self.ratings[treatment]), np.isnan(answers))
            for treatment, answers in self.answers.items()
        )

    def by_treatment(self, endpoint: Endpoint) -> Ratings:
        """Of the cases that have a reference."""
        given = self.ratings if endpoint == Endpoint.AUC else self.answers
        values = np.stack([own.T for own in given.values()])
        values[:, :, np.isnan(self.truth)] = np.nan
        return Ratings(values, self.truth == 1, list(given), self.readers)

    def paired_with(self, by_model: Answers, endpoint: Endpoint) -> Ratings:
        readers = self.by_treatment(endpoint)
        baseline = readers.values[readers.treatments.index(self.baseline)]
        return pair_up(by_model, baseline, readers.truth, self.readers)


@dataclass
class StudyAnswers:
    cases: list[Case]
    readers: list[Assignment]
    assigned: NDArray[np.bool_]  # in a split-plot study, a reader has only their group's cases
    grades: list[Grade]  # those that count
    sheets: list[AnswerSheet]
    seconds: dict[str, Answers]  # by treatment

    @property
    def mean_seconds(self) -> float | None:
        seconds = np.stack(list(self.seconds.values()))
        return None if np.isnan(seconds).all() else float(np.nanmean(seconds))


def reader_label(column: int) -> str:
    return f"Reader {column + 1}"


def calls_of(scores: Answers, threshold: float) -> Answers:
    return np.where(np.isnan(scores), np.nan, scores >= threshold)


def treatments_of(study: Study) -> list[str]:
    if study.compares_treatments:
        return [AIDED, UNAIDED]
    return [AIDED if study.is_aided else UNAIDED]


def treatment_of(grade: Grade) -> str:
    return AIDED if grade.aided else UNAIDED


def answers_of(study: Study) -> StudyAnswers:
    cases = list(study.counted_cases.select_related("exam", "frontal", "lateral"))
    readers = list(study.readers.select_related("user"))
    grid = _Grid(cases, readers, treatments_of(study))
    given = [grade for grade in study_grades(study) if grid.has_place_for(grade)]
    first = [grade for grade in given if not (study.repeats and is_repeat(grade))]
    repeats = newest(grade for grade in given if study.repeats and is_repeat(grade))
    final = newest(first)
    questions = list(study.questions.all())
    return StudyAnswers(
        cases=cases,
        readers=readers,
        assigned=np.equal.outer([c.group for c in cases], [r.group for r in readers]),
        grades=final,
        sheets=[_sheet(question, grid, final, repeats) for question in questions],
        seconds=_seconds(grid, first, len(questions)),
    )


class _Grid:
    def __init__(
        self, cases: Sequence[Case], readers: Sequence[Assignment], treatments: list[str]
    ) -> None:
        self.rows = {case.pk: row for row, case in enumerate(cases)}
        self.columns = {reader.pk: column for column, reader in enumerate(readers)}
        self.treatments = treatments

    def has_place_for(self, grade: Grade) -> bool:
        """Not for a practice case, nor for the panel."""
        return grade.case_id in self.rows and grade.assignment_id in self.columns

    def place(self, grade: Grade) -> tuple[int, int]:
        return self.rows[grade.case_id], self.columns[grade.assignment_id]

    def blanks(self) -> dict[str, Answers]:
        shape = len(self.rows), len(self.columns)
        return {treatment: np.full(shape, np.nan) for treatment in self.treatments}


def _sheet(
    question: Question, grid: _Grid, final: Sequence[Grade], repeats: Sequence[Grade]
) -> AnswerSheet:
    answers, ratings, repeated = grid.blanks(), grid.blanks(), grid.blanks()
    cannot_assess = dict.fromkeys(grid.treatments, 0)
    for grade in (grade for grade in final if grade.question_id == question.pk):
        treatment = treatment_of(grade)
        if grade.answer not in NUMBERS:
            cannot_assess[treatment] += 1
            continue
        answers[treatment][grid.place(grade)] = NUMBERS[grade.answer]
        if grade.rating is not None:
            ratings[treatment][grid.place(grade)] = grade.rating
    for grade in (grade for grade in repeats if grade.question_id == question.pk):
        repeated[treatment_of(grade)][grid.place(grade)] = NUMBERS.get(grade.answer, np.nan)

    opinions = question.opinions.values_list("case", "report", "score", "reference")
    said = {case: rest for case, *rest in opinions}
    report, scores, truth = np.array([said[case] for case in grid.rows], float).reshape(-1, 3).T
    baseline = grid.treatments[-1]
    return AnswerSheet(
        question=question,
        readers=[reader_label(column) for column in grid.columns.values()],
        answers=answers,
        ratings=ratings,
        repeated=repeated[baseline],
        cannot_assess=cannot_assess[baseline],
        report=report,
        scores=scores,
        truth=truth,
    )


def _seconds(grid: _Grid, grades: Sequence[Grade], questions: int) -> dict[str, Answers]:
    """All the time spent on a case, also on answers that were changed later.

    A case that is answered in part has no time, and nor has one that a program sent untimed.
    """
    readings = defaultdict(list)
    for grade in grades:
        readings[treatment_of(grade), grid.place(grade)].append(grade)
    seconds = grid.blanks()
    for (treatment, place), own in readings.items():
        if len({grade.question_id for grade in own}) == questions:
            seconds[treatment][place] = sum(grade.seconds for grade in own) or np.nan
    return seconds
