"""A label set as CSV, and its datasheet."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from django.http import StreamingHttpResponse
from numpy.typing import NDArray

from accounts.audit import audit
from accounts.models import User
from common.bulk import Among
from common.downloads import download
from common.spreadsheets import csv_cell, csv_chunks
from corpus.embargoes import withheld_splits
from corpus.links import SPLITS, Ids
from corpus.models import Exam
from curation.labels.datasheets import datasheet
from curation.labels.label_files import LabelFiles
from curation.models import LabelSet

ROWS_AT_ONCE = 10_000
# Indexed by label, so MASKED (-1) picks the last. Its _ is then removed, leaving an empty cell.
CELLS = np.array([b",0", b",1", b",_"])


class ExamNames(NamedTuple):
    exam: str
    patient: str


def exam_names(ids: list[int]) -> dict[int, ExamNames]:
    exams = Exam.objects.filter(Among("pk", ids))
    listed = exams.values_list("pk", "source_id", "patient__pseudonym")
    return {pk: ExamNames(exam, patient) for pk, exam, patient in listed}


def labels_download(label_set: LabelSet, by: User) -> StreamingHttpResponse:
    audit(by, label_set.dataset, "labels exported", label_set=label_set.pk)
    chunks = labels_csv(label_set, withheld_splits(by, label_set.dataset))
    return download(f"label-set-{label_set.pk}.csv", chunks, "text/csv")


def datasheet_download(label_set: LabelSet, by: User) -> StreamingHttpResponse:
    text = datasheet(label_set, withheld_splits(by, label_set.dataset))
    return download(f"label-set-{label_set.pk}.md", [text], "text/markdown")


def labels_csv(
    label_set: LabelSet, withheld: Collection[str] = (), only: Ids | None = None
) -> Iterator[str]:
    """A header, then each included exam, or those of them that are in `only`."""
    files = LabelFiles.load(label_set.folder)
    names = [each["name"] for each in label_set.findings]
    yield from csv_chunks([["exam_id", "patient_id", "split", *names]])
    chosen = np.flatnonzero(files.included & files.outside(withheld) & files.among(only))
    for start in range(0, len(chosen), ROWS_AT_ONCE):
        rows = chosen[start : start + ROWS_AT_ONCE]
        ids = files.exam_ids[rows].tolist()
        named = {
            pk: f"{csv_cell(exam)},{patient}" for pk, (exam, patient) in exam_names(ids).items()
        }
        labels = label_cells(files.labels[rows])
        yield "".join(
            f"{named[pk]},{SPLITS[split]}{cells}\r\n"
            for pk, split, cells in zip(ids, files.splits[rows].tolist(), labels, strict=True)
            if pk in named
        )


def label_cells(labels: NDArray[np.int8]) -> list[str]:
    """Each row's cells, with a comma before each. NumPy writes them: they are tens of millions."""
    rows = CELLS[labels].view(f"S{2 * labels.shape[1]}")[:, 0].tolist()
    return [row.replace(b"_", b"").decode() for row in rows]
