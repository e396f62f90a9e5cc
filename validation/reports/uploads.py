"""A reference that comes as a table: a row for each exam, and a column for each finding."""

import uuid
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.db import transaction

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus.formats import records
from corpus.formats.exam_columns import ACCESSION
from corpus.formats.label_columns import label_in
from corpus.formats.tables import Row, Table, squash
from corpus.inventory import inventory_of
from corpus.links import Ids
from curation.ontology.findings import Ontology
from jobs.models import Job
from jobs.registry import KINDS
from ml.manifest import MASKED
from validation.reports.exam_files import open_arrays, save_arrays
from validation.reports.models import UploadedReference
from validation.reports.references import Labels, Reference, ReferenceKind
from validation.reports.validations import lock_dataset
from validation.scores.exam_keys import KeyKind, match_exams
from validation.scores.tables import kind_under

UPLOAD = "upload"
MAX_BYTES, MAX_ROWS = 32 * 2**20, 200_000
TOO_LARGE = "Import a larger table of labels under Data, where it becomes a label set."
TABLE_HELP = (
    "A column of exam ids, accession numbers, study UIDs or image file names, and one for each "
    "finding: 1 present, 0 absent, and -1 or empty if unknown."
)
ID_NAMES = [
    *("exam", *ACCESSION, "study instance uid", "study uid", "study id"),
    *("image index", "image", "file name", "file", "path", "case", "uid", "id"),
]
NOT_FINDINGS = ("patientid", "split", "report", "")
LABELS = {records.PRESENT: 1, records.ABSENT: 0, records.UNCERTAIN: MASKED, records.BLANK: MASKED}
WORDS = {"yes": 1, "present": 1, "no": 0, "absent": 0, "uncertain": MASKED}


@dataclass
class Upload:
    reference: UploadedReference
    unmatched_lines: list[int]
    unknown_columns: list[str]


@dataclass
class AnswerTable:
    keys: list[str]
    unknown_columns: list[str]
    ids: list[str]
    id_kind: KeyKind
    lines: Ids
    labels: Labels


def upload_reference(dataset: Dataset, by: User | None, name: str, path: Path) -> Upload:
    table = read_answers(path, Ontology(dataset))
    revision = inventory_of(dataset).revision
    exam_ids = match_exams(dataset, table.ids, table.id_kind).exam_ids
    matched = exam_ids > 0
    if not matched.any():
        raise Refusal(f"No id in {path.name} is that of an exam here, so nothing was stored.")
    lines, labels = table.lines[matched], table.labels[matched]
    listed, first, places = np.unique(exam_ids[matched], return_index=True, return_inverse=True)
    if len(differing := np.flatnonzero((labels != labels[first][places]).any(axis=1))):
        row = differing[0]
        raise Refusal(
            f"{path.name}, line {lines[row]} contradicts line {lines[first[places[row]]]}."
        )
    with transaction.atomic():
        if lock_dataset(dataset).uploaded_references.filter(name=name).exists():
            raise Refusal(f"There is an uploaded reference named {name} already.")
        if _is_changing(dataset, revision):
            raise Refusal("The dataset's exams are being changed. Upload the table again later.")
        reference = dataset.uploaded_references.create(
            name=name,
            findings=table.keys,
            exams=len(listed),
            unmatched_rows=int((~matched).sum()),
            created_by=by,
        )
        save_arrays(reference.file, {"exam_ids": listed, "labels": labels[first]})
        audit(by, dataset, "reference uploaded", reference=reference.pk, exams=reference.exams)
    return Upload(reference, table.lines[~matched].tolist(), table.unknown_columns)


def _is_changing(dataset: Dataset, revision: uuid.UUID) -> bool:
    """A removal or an undo that has begun would not know of this reference."""
    alone = [name for name, kind in KINDS.items() if kind.runs_alone]
    is_erasing = dataset.jobs.filter(kind__in=alone, state__in=Job.ACTIVE).exists()
    return is_erasing or inventory_of(dataset).revision != revision


def read_answers(path: Path, ontology: Ontology) -> AnswerTable:
    if path.stat().st_size > MAX_BYTES:
        raise Refusal(f"{path.name} is over {MAX_BYTES // 2**20} MiB, the limit. {TOO_LARGE}")
    table = Table(path, {"exam_id": ID_NAMES}, ["exam_id"])
    columns, unknown = _columns_in(table, ontology)
    ids, lines, rows = [], [], []
    for row in table:
        if not row.cells["exam_id"]:
            raise Refusal(f"{table.where(row)}: {row.problem or 'the exam id is empty'}.")
        answers = [_answer(table, row, index) for index in columns.values()]
        if max(answers) > MASKED:
            ids.append(row.cells["exam_id"])
            lines.append(row.line)
            rows.append(np.array(answers, np.int8).tobytes())
        if len(ids) > MAX_ROWS:
            raise Refusal(f"{path.name} has over {MAX_ROWS:,} rows, the limit. {TOO_LARGE}")
    if not ids:
        raise Refusal(f"{path.name} has no answers. Write 1 or 0 under the findings.")
    labels = np.frombuffer(b"".join(rows), np.int8).reshape(len(ids), -1)
    id_kind = kind_under(table.header[table.columns["exam_id"]])
    return AnswerTable(list(columns), unknown, ids, id_kind, np.array(lines), labels)


def _columns_in(table: Table, ontology: Ontology) -> tuple[dict[str, int], list[str]]:
    """Each finding's column by its key, and the names of the others."""
    # Of two findings with one name, the one in use is meant.
    findings = sorted(ontology.findings, key=lambda finding: finding.is_live)
    keys = {squash(name): each.key for each in findings for name in (each.key, each.name)}
    columns: dict[str, int] = {}
    unknown = []
    for index, name in enumerate(table.header):
        key = keys.get(squash(name))
        if key in columns:
            raise Refusal(f"{table.name} has two columns for {ontology.names[key]}.")
        if key:
            columns[key] = index
        elif index != table.columns["exam_id"] and squash(name) not in NOT_FINDINGS:
            unknown.append(name)
    if not columns:
        raise Refusal(
            f"No column of {table.name} is named after a finding of this dataset. Give each "
            "finding a column of its own, with its name as under Tag, Findings."
        )
    return columns, unknown


def _answer(table: Table, row: Row, index: int) -> int:
    cell = row.in_order[index]
    if (label := label_in(cell)) is not None:
        return LABELS[label]
    if cell.casefold() not in WORDS:
        raise Refusal(f"{table.where(row)}: {table.header[index]} must be 1, 0, -1 or empty.")
    return WORDS[cell.casefold()]


@transaction.atomic
def delete_reference(reference: UploadedReference, by: User | None) -> None:
    dataset = lock_dataset(reference.dataset)
    users = dataset.validations.filter(reference_kind=UPLOAD, reference_id=reference.pk)
    if validation := users.first():
        raise Refusal(f"{validation} rests on this reference. Delete that first.")
    file = reference.file
    if dataset.uploaded_references.filter(pk=reference.pk).delete()[0]:
        audit(by, dataset, "reference deleted", reference=reference.pk)
        transaction.on_commit(lambda: file.unlink(missing_ok=True))


def erase_from_reference(reference: UploadedReference, exam_ids: Collection[int]) -> None:
    stored = _load(reference)
    kept = ~np.isin(stored.exam_ids, list(exam_ids))
    if not kept.all():
        arrays = {"exam_ids": stored.exam_ids[kept], "labels": stored.labels[kept]}
        save_arrays(reference.file, arrays)
    UploadedReference.objects.filter(pk=reference.pk).update(exams=int(kept.sum()))


def _load(reference: UploadedReference) -> Reference:
    notes = [
        "The answers came in a table, so Readroom cannot tell how they were made, or whether "
        "their exams stand for the clinic's."
    ]
    if reference.unmatched_rows:
        notes.append(f"Rows of that table that named no exam here: {reference.unmatched_rows:,}.")
    with open_arrays(reference.file) as file:
        return Reference(file["exam_ids"], reference.findings, file["labels"], notes)


UPLOADS = ReferenceKind(
    "Uploaded references",
    choices=lambda dataset: dataset.uploaded_references.all(),
    name_of=lambda reference: f"the uploaded reference “{reference}”",
    load=_load,
)
