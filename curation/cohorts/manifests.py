"""A cohort as one table for one's own code: images, views, attributes, labels and splits."""

import datetime
import io
import math
import os
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from accounts.models import Dataset
from common.bulk import Among
from common.spreadsheets import csv_cell, csv_chunks
from corpus.attribute_text import decode_attributes, number_in
from corpus.attributes import attribute_names
from corpus.exam_facts import in_batches
from corpus.images import VIEWS
from corpus.links import Ids, places_in
from corpus.models import BEST_FIRST, Exam, Image
from curation.labels.label_exports import label_cells
from curation.labels.label_files import LabelFiles
from curation.models import LabelSet
from ml.manifest import MASKED

ROWS_AT_ONCE = 20_000


class Row(NamedTuple):
    """The first columns. What is not known is None."""

    exam_id: str
    patient_id: str
    split: str
    age: int | None
    sex: str | None
    date: datetime.date | None
    frontal: str | None
    frontal_view: str | None
    lateral: str | None


class Batch(NamedTuple):
    rows: list[Row]
    attributes: list[str]  # as they are stored
    labels: NDArray[np.int8]


class Manifest:
    def __init__(self, dataset: Dataset, exam_ids: Ids, label_set: LabelSet | None) -> None:
        self._exam_ids = exam_ids
        self._attributes = attribute_names(dataset)
        self._files = LabelFiles.load(label_set.folder) if label_set else None
        self._findings = [each["name"] for each in label_set.findings] if label_set else []
        self.header = [
            *Row._fields,
            *(f"attribute_{name}" for name in self._attributes),
            *(f"label_{name}" for name in self._findings),
        ]

    def as_csv(self) -> Iterator[bytes]:
        yield "".join(csv_chunks([self.header])).encode()
        for rows, attributes, labels in self._batches():
            cells = {
                text: "".join(f",{_attribute_cell(value)}" for value in self._values_in(text))
                for text in set(attributes)
            }
            ends = label_cells(labels) if self._findings else [""] * len(rows)
            lines = zip(rows, attributes, ends, strict=True)
            yield "".join(
                f"{_cells_of(row)}{cells[text]}{end}\r\n" for row, text, end in lines
            ).encode()

    def as_parquet(self) -> Iterator[bytes]:
        # Only here, so that a web process which writes none does not hold the library.
        import pyarrow as pa
        import pyarrow.parquet as pq

        own = [{"age": pa.int16(), "date": pa.date32()}.get(f, pa.string()) for f in Row._fields]
        types = [*own, *[pa.string()] * len(self._attributes), *[pa.int8()] * len(self._findings)]
        schema = pa.schema(zip(self.header, types, strict=True))
        written = io.BytesIO()
        with pq.ParquetWriter(written, schema) as writer:
            for rows, attributes, labels in self._batches():
                values = {text: self._values_in(text) for text in set(attributes)}
                columns = [
                    *zip(*rows, strict=True),
                    *zip(*(values[text] for text in attributes), strict=True),
                    *(pa.array(column, mask=column == MASKED) for column in labels.T),
                ]
                writer.write_table(pa.table(columns, schema=schema))
                yield _taken_from(written)
        yield _taken_from(written)

    def _values_in(self, text: str) -> list[str | None]:
        pairs = decode_attributes(text)
        return [pairs.get(name) for name in self._attributes]

    def _batches(self) -> Iterator[Batch]:
        fields = ("source_id", "patient__pseudonym", "patient__split", "age", "sex", "date")
        for ids in in_batches(self._exam_ids, ROWS_AT_ONCE):
            exams = Exam.objects.filter(Among("pk", ids)).order_by("pk")
            found = list(exams.values_list("pk", "attributes", *fields))
            frontals, laterals = _best_images(ids)
            rows = []
            for pk, _, exam, patient, split, age, sex, date in found:
                frontal, view = frontals.get(pk, NO_IMAGE)
                lateral, _ = laterals.get(pk, NO_IMAGE)
                rows.append(
                    Row(exam, patient, split, age, sex or None, date, frontal, view, lateral)
                )
            if rows:
                labels = self._labels_of(np.array([each[0] for each in found]))
                yield Batch(rows, [each[1] for each in found], labels)

    def _labels_of(self, ids: Ids) -> NDArray[np.int8]:
        labels = np.full((len(ids), len(self._findings)), MASKED, np.int8)
        if self._files:
            rows, is_known = places_in(self._files.exam_ids, ids)
            is_included = self._files.included[rows]
            labels[np.flatnonzero(is_known)[is_included]] = self._files.labels[rows[is_included]]
        return labels


Images = dict[int, tuple[str | None, str | None]]  # path and projection, by exam
NO_IMAGE = (None, None)


def _best_images(exam_ids: list[int]) -> list[Images]:
    """For each of `VIEWS`, those that models take."""
    best: dict[str, Images] = {view: {} for view in VIEWS}
    home = str(settings.READROOM_HOME)
    images = Image.objects.filter(Among("exam", exam_ids), view__in=VIEWS).order_by(*BEST_FIRST)
    for exam, view, path, projection in images.values_list("exam", "view", "path", "projection"):
        # pathlib would take longer than all the rest.
        best[view].setdefault(exam, (os.path.join(home, path), projection or None))  # noqa: PTH118
    return list(best.values())


def _cells_of(row: Row) -> str:
    age = "" if row.age is None else row.age
    return (
        f"{csv_cell(row.exam_id)},{row.patient_id},{row.split},{age},{row.sex or ''},"
        f"{row.date or ''},{csv_cell(row.frontal or '')},{row.frontal_view or ''},"
        f"{csv_cell(row.lateral or '')}"
    )


def _attribute_cell(value: str | None) -> str:
    """A negative number is no formula, and has to stay a number."""
    if value and "," not in value and math.isfinite(number_in(value)):
        return value
    return csv_cell(value or "")


def _taken_from(buffer: io.BytesIO) -> bytes:
    content = buffer.getvalue()
    buffer.seek(0)
    buffer.truncate()
    return content
