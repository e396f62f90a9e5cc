"""A closed study's ratings for a statistician: readers and cases go by numbers."""

import json
from collections.abc import Iterator

import numpy as np
from django.http import Http404, StreamingHttpResponse

from accounts.audit import audit
from accounts.models import User
from common.downloads import download
from common.refusal import Refusal
from common.spreadsheets import csv_chunks
from review.answer_sheets import (
    AnswerSheet,
    StudyAnswers,
    answers_of,
    reader_label,
    treatment_of,
)
from review.blinding import require_results
from review.models import Study
from review.results import Comparison
from review.stats.rating_exports import imrmc_lines, mrmcaov_rows
from review.stats.rating_files import RatingTable
from review.stats.readings import Endpoint

MRMCAOV = "mrmcaov.csv"
IMRMC = "imrmc.imrmc"
LONG_COLUMNS = (
    "reader treatment case finding truth rating answer seconds sitting group pool stratum "
    "report model_score model_answer marks"
)


def rating_table(sheet: AnswerSheet, comparison: str = "") -> RatingTable:
    """The readers under their treatments or, for the model, its scores beside each reader's."""
    if np.isnan(sheet.truth).all():
        raise Refusal("These tables need a truth for each case. Add a reference standard first.")
    # Readers who were not asked for ratings have their answers stand in.
    rated = Endpoint.AUC if sheet.is_rated else Endpoint.SENSITIVITY
    if comparison != Comparison.MODEL:
        ratings, answers = sheet.by_treatment(rated), sheet.by_treatment(Endpoint.SENSITIVITY)
    elif sheet.model is None:
        raise Refusal("This study's protocol names no model.")
    else:
        ratings = sheet.paired_with(sheet.scores, rated)
        answers = sheet.paired_with(sheet.model, Endpoint.SENSITIVITY)
    return RatingTable(
        ratings=ratings.values,
        truth=ratings.truth,
        treatments=ratings.treatments,
        readers=ratings.readers,
        cases=[str(row + 1) for row in range(len(sheet.truth))],
        answers=answers.values,
    )


def table_chunks(table: RatingTable, kind: str) -> Iterator[str]:
    return imrmc_lines(table) if kind == IMRMC else csv_chunks(mrmcaov_rows(table))


def ratings_download(
    study: Study, by: User, number: int, kind: str, comparison: str = ""
) -> StreamingHttpResponse:
    """`number` is the question's place in the study, from 0."""
    require_results(by, study)
    sheets = answers_of(study).sheets
    if number >= len(sheets):
        raise Http404
    table = rating_table(sheets[number], comparison)
    audit(by, study.dataset, "results exported", table=kind, study_id=study.pk)
    name = f"study-{study.pk}-{table_name(sheets[number], comparison, kind)}"
    return download(name, table_chunks(table, kind), "text/plain" if kind == IMRMC else "text/csv")


def table_name(sheet: AnswerSheet, comparison: str, kind: str) -> str:
    about = "model-and-readers" if comparison == Comparison.MODEL else "readers"
    return f"{sheet.file_stem}-{about}-{kind}"


def long_rows(answers: StudyAnswers) -> Iterator[list[object]]:
    """Every answer that counts. Its seconds are the whole case's, so each finding repeats them."""
    yield list(LONG_COLUMNS.split())
    rows = {case.pk: row for row, case in enumerate(answers.cases)}
    columns = {reader.pk: column for column, reader in enumerate(answers.readers)}
    sheets = {sheet.question.pk: (sheet, sheet.model) for sheet in answers.sheets}
    # Sorted, since the order of reading would let a reader find their own rows.
    for grade in sorted(
        answers.grades, key=lambda g: (g.question_id, not g.aided, g.assignment_id, g.case_id)
    ):
        row, column = rows[grade.case_id], columns[grade.assignment_id]
        sheet, model = sheets[grade.question_id]
        treatment = treatment_of(grade)
        yield [
            reader_label(column),
            treatment,
            row + 1,
            sheet.question.name,
            _whole(sheet.truth[row]),
            _whole(sheet.ratings[treatment][row, column]),
            _whole(sheet.answers[treatment][row, column]),
            _known(answers.seconds[treatment][row, column].round(3)),
            grade.sitting,
            grade.case.group,
            grade.case.pool,
            grade.case.stratum,
            _whole(sheet.report[row]),
            _known(sheet.scores[row]),
            None if model is None else _whole(model[row]),
            json.dumps(grade.marks) if grade.marks else "",
        ]


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _whole(value: float) -> int | None:
    return None if np.isnan(value) else int(value)
