"""From a list of ids, typed or in a file, to the exams that it names."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from more_itertools import chunked

from accounts.models import Dataset
from common.bulk import Among
from common.refusal import Refusal
from corpus.formats import cells
from corpus.formats.exam_columns import ACCESSION, SPELLINGS
from corpus.formats.tables import JSON_LINES_SUFFIXES, WORKBOOK_SUFFIXES, Table, squash
from corpus.formats.text import Text, suffix_of
from corpus.identity import patient_key, pseudonym_of
from corpus.links import Ids
from corpus.models import Exam

MAX_IDS = 200_000
IDS_AT_ONCE = 20_000
IDS_NAMED = 10
EXAMS, PATIENTS = "exams", "patients"


@dataclass
class IdList:
    exams: Ids
    size: int  # how many different ids it held
    unmatched: list[str]

    @property
    def warning(self) -> str:
        """For whoever gave the list, since its ids are not stored."""
        if not self.unmatched:
            return ""
        named = ", ".join(each[:40] for each in self.unmatched[:IDS_NAMED])
        if len(self.unmatched) > IDS_NAMED:
            named += f" and {len(self.unmatched) - IDS_NAMED:,} more"
        return f"These ids of the list name nothing in this dataset: {named}."


def match_file(dataset: Dataset, path: Path, of: str) -> IdList:
    """A table's column of such ids, or else a bare list."""
    fields = ("patient_id",) if of == PATIENTS else ("exam_id", "study_uid")
    table = Table(path, {field: SPELLINGS[field] for field in fields})
    if field := next(iter(table.columns), None):
        are_accessions = squash(table.header[table.columns[field]]) in map(squash, ACCESSION)
        return match_ids(dataset, _ids_in_column(table, field), of, are_accessions)
    if suffix_of(path) in (*WORKBOOK_SUFFIXES, *JSON_LINES_SUFFIXES):
        raise Refusal(f"{path.name} has no column named {fields[0]}. Put that name above the ids.")
    return match_ids(dataset, ids_in_lines(Text(path), of), of)


def _ids_in_column(table: Table, field: str) -> Iterator[str]:
    for row in table:
        if row.problem:
            raise Refusal(f"{table.where(row)}: {row.problem}.")
        yield row.cells[field]


def ids_in_lines(lines: Iterable[str], of: str) -> Iterator[str]:
    """One id on each line, or all on one line."""
    field = "patient_id" if of == PATIENTS else "exam_id"
    headers = {squash(name) for name in (field, *SPELLINGS[field])}
    rows = (ids for line in lines if (ids := _parts_of(line)))
    first_two = list(itertools.islice(rows, 2))
    for ids in itertools.chain(first_two, rows):
        if len(ids) > 1 and len(first_two) > 1:
            # A second column, such as an age, could name other exams by chance.
            raise Refusal(
                f"The list has several columns, and none is named {field}. Give one id on each "
                "line, or upload a table with that name above the ids."
            )
        yield from (each for each in ids if squash(each) not in headers)


def _parts_of(line: str) -> list[str]:
    parts = (part.strip() for part in re.split(r"[,;\t|]", line))
    return [part.strip('"') if part[0] == '"' else part for part in parts if part]


def match_ids(
    dataset: Dataset, ids: Iterable[str], of: str = EXAMS, are_accessions: bool = False
) -> IdList:
    """An exam goes by its id, or else its study UID or accession number."""
    wanted = _distinct(ids)
    if not wanted:
        raise Refusal("The list holds no id.")
    found: dict[str, list[int]] = {}
    for batch in chunked(wanted, IDS_AT_ONCE):
        if of == PATIENTS:
            found |= _of_patients(dataset, batch)
        else:
            found |= _of_exams(dataset, batch, are_accessions)
    if not found:
        raise Refusal(
            f"No id of the list, such as {wanted[0][:40]!r}, names any of this dataset's {of}. "
            "Check whether they are ids of exams or of patients, and for lost leading zeros."
        )
    exams = np.unique([pk for own in found.values() for pk in own])
    return IdList(exams, len(wanted), [each for each in wanted if each not in found])


def _distinct(ids: Iterable[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for each in ids:
        try:
            distinct[cells.read_id(re.sub(r"[\0\ud800-\udfff]", " ", each).strip())] = None
        except ValueError as error:
            raise Refusal(f"The list of ids cannot be used: {error}.") from None
        if len(distinct) > MAX_IDS:
            raise Refusal(
                f"A list has at most {MAX_IDS:,} ids. For more, import a column that marks the "
                "exams, and select by that attribute."
            )
    return [each for each in distinct if each]


def _of_exams(dataset: Dataset, ids: list[str], are_accessions: bool) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    fields = ("source_id", "study_uid", "accession")
    for field in reversed(fields) if are_accessions else fields:
        # Excluding the empty ones lets the partial indexes be used.
        exams = dataset.exams.exclude(**{field: ""})
        if are_accessions and field == "source_id":
            exams = exams.filter(accession="")  # Any other exam has that id by chance.
        named = exams.filter(Among(field, [each for each in ids if each not in found]))
        for key, pk in named.values_list(field, "pk"):
            found.setdefault(key, []).append(pk)
    return found


def _of_patients(dataset: Dataset, ids: list[str]) -> dict[str, list[int]]:
    """By the source's id, or the pseudonym that exports have."""
    typed = {pseudonym_of(patient_key(each, "")): each for each in ids} | {i: i for i in ids}
    patients = dict(
        dataset.patients.filter(Among("pseudonym", typed)).values_list("pk", "pseudonym")
    )
    found: dict[str, list[int]] = {}
    for patient, pk in Exam.objects.filter(Among("patient", patients)).values_list("patient", "pk"):
        found.setdefault(typed[patients[patient]], []).append(pk)
    return found
