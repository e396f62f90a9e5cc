"""The plain table: one row per exam."""

from collections.abc import Iterator
from pathlib import Path

from common.refusal import Refusal
from corpus.formats import cells
from corpus.formats.image_paths import image_inside
from corpus.formats.records import FRONTAL, LATERAL, ExamRecord, ReadOptions, Rejected, Source
from corpus.formats.tables import Row, Table

SPELLINGS = {
    "exam_id": ["accession", "accession number", "accession no", "study id", "exam"],
    "patient_id": ["mrn", "patient", "subject id"],
    "report": ["report text", "text"],
    "frontal": ["frontal image", "frontal path"],
    "lateral": ["lateral image", "lateral path"],
    "age": ["patient age"],
    "sex": ["gender", "patient sex"],
    "date": ["exam date", "study date"],
}


def read_exam_table(path: Path, options: ReadOptions) -> Source:
    table = Table(path, SPELLINGS, required=["exam_id"])
    if not table.columns.keys() & {"report", FRONTAL, LATERAL}:
        raise Refusal(f"{path.name} has no column named report or frontal.")
    dates = ((table.where(row), row.cells["date"]) for row in table)
    order = options.date_order or (cells.date_order_of(dates) if "date" in table.columns else "")
    records = (record for row in table for record in _read_row(table, row, order))
    return Source(sum(1 for _ in table), records)


def _read_row(table: Table, row: Row, date_order: str) -> Iterator[ExamRecord | Rejected]:
    item, cell = table.where(row), row.cells
    try:
        if row.problem:
            raise ValueError(row.problem)
        if not (cell["report"] or cell[FRONTAL] or cell[LATERAL]):
            raise ValueError("the row has neither a report nor an image")
        exam = ExamRecord(
            item,
            cell["exam_id"],
            cell["patient_id"],
            cell["report"],
            age=cells.read_age(cell["age"]),
            sex=cells.read_sex(cell["sex"]),
            date=cells.read_date(cell["date"], date_order),
        )
    except ValueError as error:
        yield Rejected(item, str(error))
        return
    for view in (FRONTAL, LATERAL):
        if cell[view]:
            image = image_inside(table.path.parent, cell[view], view)
            if isinstance(image, Rejected):
                yield image
            else:
                exam.images.append(image)
    yield exam
