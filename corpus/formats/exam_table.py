"""A table with one row per exam, or one per image."""

import itertools
import os
import re
from pathlib import Path

from common.refusal import Refusal
from corpus.formats import cells
from corpus.formats.dicom_headers import identity_in
from corpus.formats.image_paths import image_inside
from corpus.formats.label_columns import LabelColumns
from corpus.formats.records import (
    FRONTAL,
    LATERAL,
    UNKNOWN,
    ExamRecord,
    Mapping,
    MappingRefusal,
    ReadOptions,
    Records,
    Rejected,
    Source,
)
from corpus.formats.tables import Row, Table
from corpus.formats.views import View, view_in
from corpus.report_text.sentences import SECTION_ORDER, report_from_sections

SPELLINGS = {
    "exam_id": [
        *("accession", "accession number", "accession no", "accession num", "accession nbr"),
        *("accession id", "acc", "acc no", "acc num", "study id", "exam", "uid", "id"),
    ],
    "study_uid": ["study instance uid"],
    "patient_id": [
        *("mrn", "patient mrn", "medical record number", "patient", "subject id"),
        *("patient number", "patient no", "hospital number", "pat id", "pid"),
    ],
    "report": ["report text", "text", "report body", "full report", "narrative", "result text"],
    "indication": ["indications", "history", "clinical history", "reason for exam"],
    "comparison": [],
    "findings": ["findings text"],
    "impression": ["impressions", "impression text", "conclusion"],
    "status": ["report status", "result status"],
    "frontal": ["frontal image", "frontal path"],
    "lateral": ["lateral image", "lateral path"],
    "image": ["image path", "path", "filename", "file", "file path", "image file", "dicom path"],
    "view": ["view position", "frontal/lateral"],
    "projection": ["ap/pa", "pa/ap"],
    "visit": ["offset", "follow-up #"],
    "date": ["exam date", "study date", "date of exam", "exam datetime", "study datetime"],
    "age": ["patient age", "age years"],
    "sex": ["gender", "patient sex", "patient gender"],
    "split": [],
    "birth_date": ["dob", "date of birth", "patient birth date", "patient dob"],
    "patient_name": ["name", "full name"],
    "first_name": ["patient first name", "given name"],
    "last_name": ["patient last name", "surname", "family name"],
    "radiologist": ["radiologist name", "reported by", "signed by"],
    "referrer": ["referring physician", "ordering physician", "ordering provider"],
}
REPORT_FIELDS = {"report", "findings", "impression"}
IMAGE_FIELDS = {FRONTAL, LATERAL, "image"}
AMENDED = re.compile(r"amend|addend|correct|final|^[acf]$", re.IGNORECASE)
CHEXPERT_PATH = re.compile(r"(patient\d+)/study\d+")
HOW_TO_MAP = "Say which column that is: in the preview, or with --column {}=NAME."


def read_exam_table(path: Path, options: ReadOptions) -> Source:
    table = Table(path, SPELLINGS, chosen=options.columns)
    if not any(table.header):
        raise Refusal(f"{path.name} is empty, or has no header.")
    fields = table.columns.keys()
    labels = LabelColumns(table, options, has_reports=bool(fields & REPORT_FIELDS))
    named = {field: table.header[index] for field, index in table.columns.items()}
    mapping = Mapping([name for name in table.header if name], named, list(labels.indices))
    try:
        if not fields & {"exam_id", "study_uid", "image"}:
            raise Refusal(
                f"{path.name} has no column named exam_id. {HOW_TO_MAP.format('exam_id')}"
            )
        if not (fields & (REPORT_FIELDS | IMAGE_FIELDS) or labels.indices):
            raise Refusal(
                f"{path.name} has no column of reports, images or labels. "
                + HOW_TO_MAP.format("report")
            )
        reader = RowReader(table, labels, options.date_order or _date_order(table))
    except Refusal as refusal:
        raise MappingRefusal(str(refusal), mapping) from None
    return Source(
        f"{path.name}: a table with a row per {'image' if 'image' in fields else 'exam'}",
        table.count_rows(),
        itertools.chain(labels.left_out, itertools.chain.from_iterable(map(reader.read, table))),
        mapping,
    )


def _date_order(table: Table) -> str:
    dated = [field for field in ("date", "birth_date") if field in table.columns]
    found = (each for field in dated for each in table.column(field))
    return cells.date_order_of((f"{table.path.name}, line {line}", cell) for line, cell in found)


class RowReader:
    def __init__(self, table: Table, labels: LabelColumns, date_order: str) -> None:
        self._table, self._labels, self._date_order = table, labels, date_order
        self._contents = table.columns.keys() & (REPORT_FIELDS | IMAGE_FIELDS)
        # Without ids, one patient's images of one visit are an exam, named after a file.
        self._first_images: dict[tuple[str, ...], str] = {}
        fields = table.columns.keys()
        if not fields & {"exam_id", "study_uid"} and fields & {"visit", "date"}:
            for row in table:
                if row.cells["patient_id"] and (image := row.cells["image"]):
                    visit = _visit(row)
                    self._first_images[visit] = min(self._first_images.get(visit, image), image)

    def read(self, row: Row) -> Records:
        item, cell = self._table.where(row), row.cells
        cell.update({field: "" for field in self._contents if cell[field].lower() in cells.BLANKS})
        try:
            if row.problem:
                raise ValueError(row.problem)
            exam = self._exam(item, row)
            if not (exam.report or any(cell[f] for f in IMAGE_FIELDS) or self._is_labelled(row)):
                raise ValueError("the row has neither a report nor an image")
        except ValueError as error:
            yield Rejected(item, str(error))
            return
        for field in (FRONTAL, LATERAL, "image"):
            if cell[field]:
                image = image_inside(self._table.path.parent, cell[field], _view(field, cell))
                if isinstance(image, Rejected):
                    yield image
                else:
                    exam.images.append(image)
        if exam.report and exam.images and os.path.isfile(exam.images[0].path):  # noqa: PTH113
            identity = identity_in(exam.images[0].path)
            exam.names += identity["names"]
            exam.identifiers += identity["identifiers"]
        yield exam

    def _is_labelled(self, row: Row) -> bool:
        # Among several columns, a line of one cell is a footer and not an exam without findings.
        is_footer = len(self._table.columns) > 1 and sum(map(bool, row.in_order)) == 1
        return bool(self._labels.indices) and not is_footer

    def _exam(self, item: str, row: Row) -> ExamRecord:
        cell = row.cells
        exam_id, patient_id = self._ids(row)
        date = cells.read_date(cell["date"], self._date_order)
        age = cells.read_age(cell["age"])
        if age is None and date:
            age = cells.age_on(date, cells.read_date(cell["birth_date"], self._date_order))
        patient = f"{cell['patient_name']} {cell['first_name']} {cell['last_name']}"
        if " " in patient_id and not re.search(r"\d", patient_id):  # A "Patient" column of names.
            patient += f" {patient_id}"
        return ExamRecord(
            item,
            exam_id,
            patient_id,
            _report(cell),
            age=age,
            sex=cells.read_sex(cell["sex"]),
            date=date,
            study_uid=cells.read_uid(cell["study_uid"]),
            split=cells.read_split(cell["split"]),
            labels=self._labels.read(row),
            amends=bool(AMENDED.search(cell["status"])),
            names=[
                name for name in (patient.strip(), cell["radiologist"], cell["referrer"]) if name
            ],
            identifiers=[cell["date"], cell["birth_date"]],
        )

    def _ids(self, row: Row) -> tuple[str, str]:
        cell = row.cells
        patient = cells.read_id(cell["patient_id"])
        if self._table.columns.keys() & {"exam_id", "study_uid"}:
            return cells.read_id(cell["exam_id"] or cell["study_uid"]), patient
        if in_path := CHEXPERT_PATH.search(cell["image"].replace("\\", "/")):
            return in_path[0], patient or in_path[1]
        image = self._first_images.get(_visit(row), cell["image"])
        return re.sub(r"\.[a-zA-Z]{3,5}$", "", image), patient


def _visit(row: Row) -> tuple[str, ...]:
    return row.cells["patient_id"], row.cells["visit"], row.cells["date"]


def _report(cell: dict[str, str]) -> str:
    if any(cell[field] in cells.FORMULA_ERRORS for field in REPORT_FIELDS):
        raise ValueError("a spreadsheet took the report for a formula, and its text is lost")
    whole = cell["report"]
    apart = {name: cell[name] for name in SECTION_ORDER if cell[name] not in whole}
    return "\n\n".join(part for part in (whole, report_from_sections(apart)) if part)


def _view(field: str, cell: dict[str, str]) -> View:
    if field == LATERAL:
        return View(LATERAL)
    stated = view_in(cell["view"])
    if stated.view not in (FRONTAL, UNKNOWN) and field != FRONTAL:
        return stated
    stated = view_in(f"{cell['view']} {cell['projection']}")
    return View(FRONTAL, stated.projection) if field == FRONTAL else stated
