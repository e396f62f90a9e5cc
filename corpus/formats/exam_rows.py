"""From each row of a table to its exam."""

import datetime
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from common.refusal import Refusal
from corpus.formats import cells, chexpert
from corpus.formats.attribute_columns import AttributeColumns
from corpus.formats.dicom_headers import identity_in
from corpus.formats.exam_columns import ID_FIELDS, IMAGE_FIELDS, REPORT_FIELDS
from corpus.formats.image_paths import image_inside
from corpus.formats.label_columns import LabelColumns
from corpus.formats.records import (
    FRONTAL,
    LATERAL,
    UNKNOWN,
    WITHOUT_TEXT,
    ExamRecord,
    ImageRecord,
    Records,
    Rejected,
    ReportStatus,
)
from corpus.formats.statuses import read_status
from corpus.formats.tables import Row, Table
from corpus.formats.view_words import View, view_in
from corpus.formats.workbooks import without_escapes
from corpus.report_text.markup import plain_text
from corpus.report_text.sections import SECTION_ORDER, opens_as_addendum, report_from_sections

Detail = TypeVar("Detail")
# A column that is unreadable throughout would otherwise be listed on every row.
LISTED_FOR_A_COLUMN = 20
# A column named "Addendum" may only say whether there is one.
FLAGS = {"0", "1", "y", "n", "yes", "no", "true", "false"}


class RowReader:
    def __init__(
        self, table: Table, labels: LabelColumns, attributes: AttributeColumns, date_order: str
    ) -> None:
        self._table = table
        self._labels = labels
        self._attributes = attributes
        fields = table.columns.keys()
        self._contents = fields & (REPORT_FIELDS | IMAGE_FIELDS | {"addendum"})
        self._only_adds = not (self._contents or labels.indices)
        self._has_ids = bool(fields & ID_FIELDS)
        self._has_statuses = "status" in fields and bool(fields & REPORT_FIELDS)
        self._date_order = date_order or self._order_of_dates("date", "birth_date")
        self._issued_order = ""
        if self._has_statuses and "issued" in fields:
            try:
                self._issued_order = date_order or self._order_of_dates("issued", "date")
            except Refusal:
                self._issued_order = ""  # The order of the rows will have to do.
        self._unreadable: Counter[str] = Counter()
        self._notes: list[Rejected] = []
        # Without ids, one patient's images of one visit are an exam, named after a file.
        self._first_images: dict[tuple[str, ...], str] = {}
        if not self._has_ids and fields & {"visit", "date"}:
            for row in table:
                if row.cells["patient_id"] and (image := row.cells["image"]):
                    visit = _visit(row)
                    self._first_images[visit] = min(self._first_images.get(visit, image), image)

    def records(self) -> Records:
        for row in self._table:
            yield from self._read(row)
        for field, count in self._unreadable.items():
            if count > LISTED_FOR_A_COLUMN:
                column = self._table.header[self._table.columns[field]]
                cause = f"{count:,} values in all cannot be read. Their rows were read without them"
                yield Rejected(f"{self._table.name}, column {column}", cause)

    def named_images(self) -> Iterator[Path]:
        for field in self._contents & IMAGE_FIELDS:
            for _, name in self._table.column(field):
                image = image_inside(self._table.path.parent, name, View())
                if isinstance(image, ImageRecord):
                    yield image.path

    def _order_of_dates(self, *fields: str) -> str:
        table = self._table
        found = (each for field in fields if field in table.columns for each in table.column(field))
        return cells.date_order_of((f"{table.name}, line {line}", cell) for line, cell in found)

    def _read(self, row: Row) -> Records:
        item = self._table.where(row)
        cell = row.cells
        cell.update({field: "" for field in self._contents if cell[field].lower() in cells.BLANKS})
        self._notes = []
        try:
            if row.problem:
                raise ValueError(row.problem)
            exam = self._exam(item, row)
            if not (exam.report or exam.status in WITHOUT_TEXT or self._has_other_content(row)):
                raise ValueError("the row has neither a report nor an image")
        except (ValueError, Refusal) as error:
            yield Rejected(item, str(error))
            return
        yield from self._notes
        for field in (FRONTAL, LATERAL, "image"):
            if cell[field]:
                image = image_inside(self._table.path.parent, cell[field], _view(field, cell))
                if isinstance(image, Rejected):
                    yield image
                else:
                    exam.images.append(image)
        # Path.is_file raises on a name that is too long.
        if exam.report and exam.images and os.path.isfile(exam.images[0].path):  # noqa: PTH113
            identity = identity_in(exam.images[0].path)
            exam.names += identity["names"]
            exam.identifiers += identity["identifiers"]
        yield exam

    def _has_other_content(self, row: Row) -> bool:
        if any(row.cells[field] for field in IMAGE_FIELDS):
            return True
        # Among several columns, a line of one cell is a footer and not an exam without findings.
        is_footer = len(self._table.columns) > 1 and sum(map(bool, row.in_order)) == 1
        return (self._only_adds or bool(self._labels.indices)) and not is_footer

    def _exam(self, item: str, row: Row) -> ExamRecord:
        cell = row.cells
        exam_id, patient_id = self._ids(row)
        exam = ExamRecord(
            item,
            exam_id,
            patient_id,
            age=self._detail(row, "age", cells.read_age),
            sex=self._detail(row, "sex", cells.read_sex) or "",
            date=self._detail(row, "date", self._read_date),
            study_uid=cells.read_uid(cell["study_uid"]),
            accession=self._detail(row, "accession", cells.read_id) or "",
            attributes=self._attributes.read(row),
            only_adds=self._only_adds,
            split=cells.read_split(cell["split"]) or chexpert.official_split(cell["image"]),
            labels=self._labels.read(row),
            names=_names(cell, patient_id),
            identifiers=[cell["date"], cell["birth_date"]],
        )
        if exam.accession:
            exam.identifiers.append(exam.accession)
        if exam.age is None and exam.date:
            exam.age = cells.age_on(exam.date, self._detail(row, "birth_date", self._read_date))
        if self._has_statuses:
            exam.status = _status(cell["status"])
        if self._issued_order:
            exam.issued = self._detail(row, "issued", self._read_issued)
        if exam.status in WITHOUT_TEXT:
            exam.labels = {}
        else:
            exam.report = _report(cell)
        return exam

    def _detail(self, row: Row, field: str, read: Callable[[str], Detail]) -> Detail | None:
        """An age, sex or date. One that cannot be read is listed, and does not cost the row."""
        if not row.cells[field]:
            return None
        try:
            return read(row.cells[field])
        except ValueError as error:
            if row.has_spare_cells:
                raise  # More likely the report was cut at a separator, and this is its rest.
            self._unreadable[field] += 1
            if self._unreadable[field] <= LISTED_FOR_A_COLUMN:
                cause = f"{error}. The row was read without it"
                self._notes.append(Rejected(self._table.where(row), cause))
            return None

    def _read_date(self, cell: str) -> datetime.date | None:
        return cells.read_date(cell, self._date_order)

    def _read_issued(self, cell: str) -> datetime.datetime | None:
        moment = cells.read_moment(cell, self._issued_order)
        if moment is None or not 1900 < moment.year < 9999:
            return None  # Databases write such years for "never".
        return moment.replace(tzinfo=moment.tzinfo or datetime.UTC)

    def _ids(self, row: Row) -> tuple[str, str]:
        cell = row.cells
        patient = cells.read_id(cell["patient_id"])
        if self._has_ids:
            return cells.read_id(cell["exam_id"] or cell["study_uid"]), patient
        if in_path := chexpert.EXAM.search(cell["image"].replace("\\", "/")):
            return in_path[0], patient or in_path[1]
        image = self._first_images.get(_visit(row), cell["image"])
        return re.sub(r"\.[a-zA-Z]{3,5}$", "", image), patient


def _visit(row: Row) -> tuple[str, ...]:
    return row.cells["patient_id"], row.cells["visit"], row.cells["date"]


def _status(cell: str) -> ReportStatus:
    try:
        return read_status(cell)
    except ValueError as error:
        advice = "If the column is about something else, ignore it (--column status=)"
        raise ValueError(f"{error}. {advice}") from None


def _names(cell: dict[str, str], patient_id: str) -> list[str]:
    patient = f"{cell['patient_name']} {cell['first_name']} {cell['last_name']}"
    if " " in patient_id and not re.search(r"\d", patient_id):  # A "Patient" column of names.
        patient += f" {patient_id}"
    return [name for name in (patient.strip(), cell["radiologist"], cell["referrer"]) if name]


def _report(cell: dict[str, str]) -> str:
    if any(cell[field] in cells.FORMULA_ERRORS for field in REPORT_FIELDS):
        raise ValueError("a spreadsheet took the report for a formula, and its text is lost")
    whole = _plain(cell["report"])
    sections = {name: _plain(cell[name]) for name in SECTION_ORDER if cell[name]}
    apart = {name: text for name, text in sections.items() if text not in whole}
    parts = [whole, report_from_sections(apart)]
    addendum = _plain(cell["addendum"])
    if addendum not in whole and addendum.lower() not in FLAGS:
        parts.append(addendum if opens_as_addendum(addendum) else f"ADDENDUM: {addendum}")
    return "\n\n".join(part for part in parts if part)


def _plain(cell: str) -> str:
    return plain_text(without_escapes(cell))


def _view(field: str, cell: dict[str, str]) -> View:
    if field == LATERAL:
        return View(LATERAL)
    stated = view_in(cell["view"])
    if stated.view not in (FRONTAL, UNKNOWN) and field != FRONTAL:
        return stated
    with_projection = view_in(f"{cell['view']} {cell['projection']}")
    if FRONTAL in (field, stated.view):
        return View(FRONTAL, with_projection.projection)
    return with_projection
