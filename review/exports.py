"""A study's CSV files: its tables, every grade, and the reference answers that were replaced."""

from collections.abc import Sequence

from django.http import Http404, StreamingHttpResponse

from accounts.audit import audit
from accounts.models import Dataset, User
from common.spreadsheets import csv_download
from review.blinding import disclose
from review.grading import is_repeat, newest, study_grades, would_count
from review.marks import Mark
from review.models import Opinion, Study
from review.references import replaced_references
from review.tables import TABLES, Entry, Rows, table_rows

GRADE_COLUMNS = (
    "case pool reader finding step answer rating comment seconds given_at position "
    "is_repeat is_final counts report model_score threshold reference"
)
DESIGN_COLUMNS = "role sitting group stratum marks"
MARK_COLUMNS = "case reader role finding step answer rating counts view x y width height"


def table_download(
    dataset: Dataset, by: User, entries: Sequence[Entry], table: str, **source: int
) -> StreamingHttpResponse:
    """`source` names the study or the job in the audit log."""
    if table not in TABLES:
        raise Http404
    audit(by, dataset, "results exported", table=table, **source)
    return csv_download(f"{table}.csv", table_rows(entries, table))


def grades_download(study: Study, by: User) -> StreamingHttpResponse:
    disclose(by, study)
    audit(by, study.dataset, "grades exported", study=study.pk)
    return csv_download(f"study-{study.pk}-grades.csv", _grade_rows(study))


def marks_download(study: Study, by: User) -> StreamingHttpResponse:
    disclose(by, study)
    audit(by, study.dataset, "marks exported", study=study.pk)
    return csv_download(f"study-{study.pk}-marks.csv", _mark_rows(study))


def replaced_references_download(study: Study, by: User) -> StreamingHttpResponse:
    """In the columns of an upload, so that uploading its rows brings them back."""
    rows: list[Sequence[object]] = [
        ["case", "finding", "truth", "source", "replaced_by", "replaced_at"]
    ]
    for each in replaced_references(study, by):
        rows.append(
            [
                each.opinion.case.exam.source_id,
                each.opinion.question.name,
                int(each.truth),
                each.source,
                str(each.replaced_by),
                each.replaced_at.isoformat(timespec="seconds"),
            ]
        )
    audit(by, study.dataset, "replaced references exported", study=study.pk)
    return csv_download(f"study-{study.pk}-replaced-references.csv", rows)


def _grade_rows(study: Study) -> Rows:
    """Every answer ever given. `counts` marks the final ones that go into the statistics."""
    columns: list[object] = list(GRADE_COLUMNS.split())
    # Only where they say something, so that programs that read a plain study's table still work.
    in_parts = study.is_crossover or study.has_panel or study.groups > 1 or study.stratify_by
    if in_parts or study.marks != Study.Marks.NONE:
        columns += DESIGN_COLUMNS.split()
    yield columns
    grades = study_grades(study)
    final = {grade.pk for grade in newest(grades)}
    stored = Opinion.objects.filter(case__study=study).select_related("question").defer("heat")
    opinions = {(opinion.case_id, opinion.question_id): opinion for opinion in stored}
    for grade in grades:
        opinion = opinions[grade.case_id, grade.question_id]
        row: list[object] = [
            grade.case.exam.source_id,
            grade.case.pool,
            str(grade.assignment.user),
            opinion.question.name,
            "aided" if grade.aided else "unaided",
            grade.answer,
            grade.rating,
            grade.comment,
            round(grade.seconds, 1),
            grade.created_at.isoformat(timespec="seconds"),
            grade.position + 1,
            int(is_repeat(grade)),
            int(grade.pk in final),
            int(grade.pk in final and would_count(grade)),
            _digit(opinion.report),
            opinion.score,
            opinion.question.threshold,
            _digit(opinion.reference),
            grade.assignment.role,
            grade.sitting,
            grade.case.group,
            grade.case.stratum,
            len(grade.marks),
        ]
        yield row[: len(columns)]


def _mark_rows(study: Study) -> Rows:
    """Those of final answers, in the pixels of the image as it was imported."""
    yield [*MARK_COLUMNS.split(), "image_width", "image_height", "image_sha256"]
    questions = study.questions.in_bulk()
    for grade in newest(study_grades(study)):
        for mark in map(Mark.model_validate, grade.marks):
            image = getattr(grade.case, mark.view)
            yield [
                grade.case.exam.source_id,
                str(grade.assignment.user),
                grade.assignment.role,
                questions[grade.question_id].name,
                "aided" if grade.aided else "unaided",
                grade.answer,
                grade.rating,
                int(would_count(grade)),
                mark.view,
                mark.x,
                mark.y,
                mark.width,
                mark.height,
                image.width,
                image.height,
                image.sha256,
            ]


def _digit(value: bool | None) -> int | None:
    return None if value is None else int(value)
