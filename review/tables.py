"""Results and grades as rows, for pages and CSV files."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.http import StreamingHttpResponse

from accounts.audit import audit
from accounts.models import User
from common.spreadsheets import csv_download
from review.blinding import disclose
from review.grading import is_repeat, newest, study_grades
from review.models import Case, Opinion, Study

Result = dict[str, Any]
RATES = [
    "model_aar",
    "constant_aar",
    "delta",
    "ci_low",
    "ci_high",
    "verdict",
    "threshold",
    "threshold_basis",
]
COLUMNS = {
    "agreement": [
        *[
            "cases",
            "positive",
            "other",
            "cannot_assess",
            "missing",
            "report_aar",
            "readers_aar",
            *RATES,
        ],
        *["fleiss_kappa", "gwet_ac1", "positive_agreement", "negative_agreement"],
    ],
    "readers": ["reader", "aar"],
    "pairs": ["first", "second", "cases", "agreement", "cohen_kappa"],
    "repeats": ["reader", "cases", "agreement", "cohen_kappa"],
    "accuracy": ["reader", "sensitivity", "sensitivity_cases", "specificity", "specificity_cases"],
    "post_hoc": ["run", "cases", *RATES],
    "mrmc": ["treatment", "auc", "cases", "difference", "se", "ci_low", "ci_high", "f", "df", "p"],
    "aid": [
        *["answers", "changed", "better", "worse", "aided_auc", "unaided_auc"],
        *["difference", "se", "ci_low", "ci_high", "f", "df", "p"],
    ],
}


def table_rows(results: Sequence[Result], table: str) -> Iterator[list[object]]:
    yield ["study", "finding", *COLUMNS[table]]
    for result in results:
        for entry in _entries(result, table):
            yield [
                result.get("study", ""),
                result["finding"],
                *(entry.get(name) for name in COLUMNS[table]),
            ]


def _entries(result: Result, table: str) -> list[Result]:
    if table == "agreement":
        return [result]
    if table == "readers":
        return [{"reader": name, "aar": rate} for name, rate in result.get("reader_aar", [])]
    if table == "mrmc" and (mrmc := result.get("mrmc")):
        aucs = zip(mrmc["treatments"], mrmc["auc"], strict=True)
        return [mrmc | {"treatment": name, "auc": auc} for name, auc in aucs]
    if table == "aid" and "aid" in result:
        mrmc = result["aid"].get("mrmc", {})
        return [
            result["aid"]
            | mrmc
            | dict(zip(["aided_auc", "unaided_auc"], mrmc.get("auc", []), strict=False))
        ]
    return result.get(table, [])


def results_of(studies: Sequence[Study]) -> list[Result]:
    marks = {study: " (simulated readers)" * study.has_simulated_readers for study in studies}
    return [
        {**result, "study": study.title + marks[study], "study_id": study.pk, "split": study.split}
        for study in studies
        for result in study.results
    ]


def tables_context(results: Sequence[Result]) -> dict[str, Any]:
    """With TextRay's Table 4: a column per reader, blank where they were not assigned."""
    readers = sorted({name for result in results for name, _ in result["reader_aar"]})
    by_reader = [
        (result, [dict(result["reader_aar"]).get(name, "") for name in readers])
        for result in results
    ]
    filled = {table for table in COLUMNS if any(_entries(result, table) for result in results)}
    return {
        "results": results,
        "readers": readers,
        "by_reader": by_reader,
        "tables": filled,
        "has_intervals": any(result["ci_low"] is not None for result in results),
    }


def grade_rows(study: Study) -> Iterator[list[object]]:
    """Every answer ever given. `counts` marks the final ones that the statistics use."""
    yield [
        *[
            "case",
            "pool",
            "reader",
            "finding",
            "step",
            "answer",
            "rating",
            "comment",
            "seconds",
            "given_at",
        ],
        *[
            "position",
            "is_repeat",
            "is_final",
            "counts",
            "report",
            "model_score",
            "threshold",
            "reference",
        ],
    ]
    grades = study_grades(study)
    final = {grade.pk for grade in newest(grades)}
    stored = Opinion.objects.filter(case__study=study).select_related("question").defer("heat")
    opinions = {(opinion.case_id, opinion.question_id): opinion for opinion in stored}
    for grade in grades:
        opinion, repeat = opinions[grade.case_id, grade.question_id], is_repeat(grade)
        counts = grade.pk in final and not repeat and grade.case.pool != Case.Pool.PRACTICE
        yield [
            *[
                grade.case.exam.source_id,
                grade.case.pool,
                str(grade.assignment.user),
                opinion.question.name,
            ],
            *["aided" if grade.aided else "unaided", grade.answer, grade.rating, grade.comment],
            *[
                round(grade.seconds, 1),
                grade.created_at.isoformat(timespec="seconds"),
                grade.position + 1,
            ],
            *[
                int(repeat),
                int(grade.pk in final),
                int(counts),
                _digit(opinion.report),
                opinion.score,
            ],
            *[opinion.question.threshold, _digit(opinion.reference)],
        ]


def _digit(value: bool | None) -> int | None:
    return None if value is None else int(value)


def grades_download(study: Study, by: User) -> StreamingHttpResponse:
    disclose(by, study)
    audit(by, study.dataset, "grades exported", study=study.pk)
    return csv_download(f"study-{study.pk}-grades.csv", grade_rows(study))
