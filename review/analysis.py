"""The job that turns a closed study's grades into its results."""

import platform
from collections.abc import Callable, Sequence
from importlib import metadata

import numpy as np
from django.conf import settings

from common.refusal import Refusal
from corpus.models import Split
from jobs.claims import Claim
from jobs.registry import Publish
from jobs.results import JobResult
from ml.roc import auc, auc_interval
from review.grading import counted_grades
from review.model_answers import model_answers
from review.models import Assignment, Case, Grade, Question, Study
from review.results import THE_MODEL, Aid, PostHocRun, QuestionResult, Repeats
from review.stats.accuracy import accuracy_of, aid_changes, roc_points
from review.stats.agreement import (
    Answers,
    agreement_row,
    compare_answers,
    counted_cases,
    describe_finding,
)
from review.stats.mrmc import analyse_mrmc
from review.stats.readings import Ratings

NUMBERS: dict[str, float] = {Grade.Answer.PRESENT: 1, Grade.Answer.ABSENT: 0}


class AnalysedStudy(JobResult):
    versions: dict[str, str] = {"Readroom": "0.1.0"}  # for results that 0.1.0 stored


class AnswerSheet:
    """All that was said on one question, as arrays with a row per case and a column per reader."""

    def __init__(
        self,
        question: Question,
        cases: Sequence[Case],
        readers: Sequence[Assignment],
        grades: Sequence[Grade],
        repeats: Sequence[Grade],
    ) -> None:
        rows = {case.pk: row for row, case in enumerate(cases)}
        columns = {reader.pk: column for column, reader in enumerate(readers)}

        def matrix(among: Sequence[Grade], aided: bool, value: Callable[[Grade], float]) -> Answers:
            filled = np.full((len(rows), len(columns)), np.nan)
            for grade in among:
                if grade.question_id == question.pk and grade.aided == aided:
                    filled[rows[grade.case_id], columns[grade.assignment_id]] = value(grade)
            return filled

        def answer(grade: Grade) -> float:
            return NUMBERS.get(grade.answer, np.nan)

        def rating(grade: Grade) -> float:
            return grade.rating or np.nan

        self.names = [_name_in_tables(reader) for reader in readers]
        self.unaided = matrix(grades, False, answer)
        self.aided = matrix(grades, True, answer)
        self.repeated = matrix(repeats, False, answer)
        self.unaided_ratings = matrix(grades, False, rating)
        self.aided_ratings = matrix(grades, True, rating)
        unassessed = matrix(grades, False, lambda grade: grade.answer not in NUMBERS)
        self.cannot_assess = int(np.nansum(unassessed))

        opinions = question.opinions.filter(case__in=cases)
        said = np.array(list(opinions.values_list("report", "score", "reference")), float)
        self.report, self.scores, self.truth = said.T
        self.model: Answers | None = None
        if question.threshold is not None:
            self.model = (self.scores >= question.threshold).astype(float)


def analyse_study(claim: Claim, study_id: int) -> Publish:
    study = Study.objects.get(pk=study_id)
    claim.progress("Comparing answers")
    cases = list(study.counted_cases.select_related("frontal", "lateral"))
    if not cases:
        Study.objects.filter(pk=study_id).update(results=[])
        raise Refusal("Every patient of this study has been removed.")
    readers = list(study.assignments.select_related("user"))
    grades = counted_grades(study)
    repeats = counted_grades(study, repeats=True)
    sheets = {
        question: AnswerSheet(question, cases, readers, grades, repeats)
        for question in study.questions.all()
    }
    results = {question: _describe(study, question, sheet) for question, sheet in sheets.items()}

    shares = {question: float(np.mean(sheet.report == 1)) for question, sheet in sheets.items()}
    for run in study.post_hoc_runs.order_by("pk"):
        by_run = model_answers(claim, study, run, cases, shares, heat=False)
        for question, answers in by_run.items():
            sheet = sheets[question]
            calls = (answers.scores >= answers.threshold).astype(float)
            row = PostHocRun(
                run=str(run),
                threshold=answers.threshold,
                threshold_basis=answers.basis,
                **dict(agreement_row(sheet.unaided, calls, sheet.report, study.seed)),
            )
            results[question].post_hoc.append(row)

    def publish() -> AnalysedStudy:
        stored = [result.model_dump(mode="json") for result in results.values()]
        Study.objects.filter(pk=study_id, job=claim.job).update(results=stored)
        versions = {
            "Readroom": settings.READROOM_VERSION,
            "Python": platform.python_version(),
            "NumPy": metadata.version("numpy"),
            "SciPy": metadata.version("scipy"),
        }
        return AnalysedStudy(versions=versions)

    return publish


def _name_in_tables(reader: Assignment) -> str:
    return f"{reader.user} (not blind)" if reader.knew_pools else str(reader.user)


def _describe(study: Study, question: Question, sheet: AnswerSheet) -> QuestionResult:
    agreement = describe_finding(
        question.name,
        sheet.names,
        sheet.unaided,
        sheet.model,
        sheet.report,
        study.seed,
        study.margin,
    )
    positive = int((sheet.report[counted_cases(sheet.unaided, sheet.model)] == 1).sum())
    result = QuestionResult(
        positive=positive,
        other=agreement.cases - positive,
        cannot_assess=sheet.cannot_assess,
        missing=agreement.unanswered - sheet.cannot_assess,
        threshold=question.threshold,
        threshold_basis=question.threshold_basis,
        repeats=_repeats(sheet),
        post_hoc=[],
        **dict(agreement),
    )
    if study.split == Split.VALIDATION and sheet.model is not None:
        result.warnings.append(
            "These are validation cases, on which the model was tuned, so they flatter it."
        )
    if study.reference:
        _add_accuracy(result, sheet)
    if study.is_aided:
        result.aid = _effect_of_aid(sheet)
    return result


def _repeats(sheet: AnswerSheet) -> list[Repeats]:
    rows = []
    for name, first, again in zip(sheet.names, sheet.unaided.T, sheet.repeated.T, strict=True):
        shared = compare_answers(first, again)
        if shared.cases:
            rows.append(Repeats(reader=name, **dict(shared)))
    return rows


def _add_accuracy(result: QuestionResult, sheet: AnswerSheet) -> None:
    result.accuracy = [
        accuracy_of(name, answers, sheet.truth)
        for name, answers in zip(sheet.names, sheet.unaided.T, strict=True)
    ]
    if sheet.model is None:
        return
    result.accuracy.append(accuracy_of(THE_MODEL, sheet.model, sheet.truth))
    known = ~np.isnan(sheet.truth)
    result.auc = auc(sheet.scores[known], sheet.truth[known] == 1)
    if result.auc is not None:
        result.auc_interval = auc_interval(sheet.scores[known], sheet.truth[known] == 1)
        result.roc = roc_points(sheet.scores[known], sheet.truth[known])


def _effect_of_aid(sheet: AnswerSheet) -> Aid:
    """Aided minus unaided, on every rating of a case that has a reference."""
    aid = Aid(**dict(aid_changes(sheet.unaided, sheet.aided, sheet.truth)))
    if np.isnan(sheet.truth).all():
        aid.undefined = "The analysis needs a reference standard."
        return aid
    ratings = np.stack([sheet.aided_ratings.T, sheet.unaided_ratings.T])
    ratings[:, :, np.isnan(sheet.truth)] = np.nan
    try:
        aid.mrmc = analyse_mrmc(
            Ratings(ratings, sheet.truth == 1, ["aided", "unaided"], sheet.names)
        )
    except Refusal as cause:
        aid.undefined = str(cause)
    return aid
