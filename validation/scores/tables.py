"""A table of scores, wide or long, read into arrays."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray

from common.refusal import Refusal
from corpus.formats.checks import printable
from corpus.formats.exam_columns import SPELLINGS as EXAM_COLUMNS
from corpus.formats.grids import Line
from corpus.formats.tables import OVERFULL, Table, squash
from validation.scores.cells import ScoreReader
from validation.scores.choices import Layout
from validation.scores.exam_keys import KeyKind
from validation.scores.rejections import Rejections, Why

MAX_SCORE_COLUMNS = 200
MAX_SCORES = 90_000_000
MAX_EXAMS = 5_000_000
CELLS_AT_ONCE = 10_000  # Larger batches outgrow the processor's cache, and are slower.
SPELLINGS = {
    "exam_id": ["study id", "examination id"],
    "accession": [
        *["accession number", "accession no", "accession num", "accession nbr", "accession id"],
        *["acc", "acc no", "acc num"],
    ],
    "study_uid": EXAM_COLUMNS["study_uid"],
    "image": [
        *EXAM_COLUMNS["image"],
        *EXAM_COLUMNS["frontal"],
        *["frontal", "image index", "image name", "image id", "dicom id"],
    ],
    "id": ["uid", "exam", "case", "case id", "study"],
    "finding": [
        *["finding name", "pathology", "condition", "disease", "abnormality", "observation"],
        *["class", "class name", "findings", "label", "variable"],
    ],
    "score": [
        *["probability", "prob", "confidence", "logit", "value", "prediction", "pred", "output"],
        *["model score", "ai score", "result", "p"],
    ],
}
KEY_FIELDS = {
    "exam_id": KeyKind.EXAM_ID,
    "accession": KeyKind.ACCESSION,
    "study_uid": KeyKind.STUDY_UID,
    "image": KeyKind.IMAGE,
    "id": KeyKind.EXAM_ID,
}
# These describe the exam or the patient, and are never read.
NOT_SCORES = {
    squash(name)
    for column, others in [*EXAM_COLUMNS.items(), *((key, SPELLINGS[key]) for key in KEY_FIELDS)]
    for name in (column, *others, "", "index", "unnamed: 0")
}
Numbers = NDArray[np.int32]


class Column(NamedTuple):
    """One score in each of some rows."""

    keys: Numbers  # places in `TableScores.keys`
    lines: Numbers
    scores: NDArray[np.float64]

    def only(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Column":
        return Column(self.keys[rows], self.lines[rows], self.scores[rows])


@dataclass
class TableScores:
    keys: list[str]  # each distinct cell of the id column
    columns: dict[str, Column]
    rows: int


def kind_under(heading: str) -> KeyKind:
    """The kind of id that a column with this name is likeliest to hold."""
    for key, kind in KEY_FIELDS.items():
        if squash(heading) in map(squash, [key, *SPELLINGS[key]]):
            return kind
    return KeyKind.EXAM_ID


class ScoreTable(Table):
    def __init__(self, path: Path, layout: Layout) -> None:
        given = {
            "exam_id": layout.id_column,
            "finding": layout.finding_column,
            "score": layout.score_column,
        }
        chosen = {column: name for column, name in given.items() if name}
        super().__init__(path, SPELLINGS, chosen=chosen, encoding=layout.encoding)
        if not self.header:
            raise Refusal(f"{self.name} is empty.")
        for name in chosen.values():
            if squash(name) not in map(squash, self.header):
                raise Refusal(f"{self.name} has no column named {name[:80]!r}.")
        self.is_long = {"finding", "score"} <= self.columns.keys()
        if not self.is_long and chosen.keys() & {"finding", "score"}:
            raise Refusal("A long table needs both a column of findings and a column of scores.")
        self._has_chosen_id = "exam_id" in chosen

    def id_columns(self) -> dict[int, KeyKind]:
        """Those that are named like a column of ids, the likeliest first."""
        if self._has_chosen_id:
            index = self.columns["exam_id"]
            return {index: kind_under(self.header[index])}
        return {self.columns[key]: kind for key, kind in KEY_FIELDS.items() if key in self.columns}

    def first_cells(self, index: int, count: int) -> list[str]:
        lines = itertools.islice(self._filled_lines(), count)
        return [cells[index].strip() for _, cells, _ in lines if index < len(cells)]

    def read(
        self, id_index: int, rejections: Rejections, progress: Callable[[int], None]
    ) -> TableScores:
        """`progress` is told how many rows have been read."""
        reader = ScoreReader()
        keys, names, lines = _Coded(), _Coded(), array("i")
        wanted = [self.columns["score"]] if self.is_long else self._wide_columns(id_index)
        scores = {index: array("d") for index in wanted}
        for numbers, cells in self._batches(id_index, rejections):
            lines.extend(numbers)
            keys.extend(cells[id_index])
            if self.is_long:
                names.extend(cells[self.columns["finding"]])
            for index, column in scores.items():
                column.frombytes(reader.read(cells[index]).tobytes())
            self._require_within_limits(
                len(keys.places), len(names.places), len(lines) * len(scores)
            )
            progress(len(lines))
        reader.require_no_doubt(self.name)
        columns = {
            self.header[index]: Column(
                np.asarray(keys.codes), np.asarray(lines), np.asarray(column)
            )
            for index, column in scores.items()
        }
        if self.is_long:
            [whole] = columns.values()
            columns = _by_finding(whole, names, rejections)
        return TableScores(list(keys.places), columns, len(lines))

    def _wide_columns(self, id_index: int) -> list[int]:
        indices = {}
        for index, name in enumerate(self.header):
            if index != id_index and squash(name) not in NOT_SCORES:
                if squash(name) in indices:
                    raise Refusal(f"{self.name} has two columns named {name[:80]!r}.")
                indices[squash(name)] = index
        self._require_within_limits(0, len(indices), 0)
        return list(indices.values())

    def _require_within_limits(self, exams: int, columns: int, scores: int) -> None:
        for count, most, what in (
            (exams, MAX_EXAMS, "ids"),
            (columns, MAX_SCORE_COLUMNS, "findings"),
            (scores, MAX_SCORES, "scores"),
        ):
            if count > most:
                raise Refusal(f"{self.name} has over {most:,} {what}, the limit.")

    def _batches(
        self, id_index: int, rejections: Rejections
    ) -> Iterator[tuple[Sequence[int], list[tuple[str, ...]]]]:
        """Line numbers, and cells by column: many times quicker than a `Row` for each line."""
        width = len(self.header)
        for batch in chunked(self._filled_lines(), CELLS_AT_ONCE // width):
            numbers, rows, _ = zip(*batch, strict=True)
            is_even = set(map(len, rows)) == {width}
            cells = list(zip(*rows, strict=True)) if is_even else []
            ids = set(map(str.strip, cells[id_index])) if is_even else {""}
            if not ids.isdisjoint(["", self.header[id_index]]):
                mended = list(self._mended(batch, rejections))
                numbers = tuple(line.number for line in mended)
                cells = list(zip(*(line.cells for line in mended), strict=True))
            if numbers:
                yield numbers, cells

    def _mended(self, lines: list[Line], rejections: Rejections) -> Iterator[Line]:
        width = len(self.header)
        for number, raw, problem in lines:
            cells = [cell.strip() for cell in raw]
            if problem or any(cells[width:]):
                rejections.add(Why.BROKEN, f"line {number}", problem or OVERFULL)
            elif any(cells) and cells[:width] != self.header:
                yield Line(number, cells[:width] + [""] * (width - len(cells)))


class _Coded:
    """A column of texts, each kept once."""

    def __init__(self) -> None:
        self.places: dict[str, int] = defaultdict(itertools.count().__next__)
        self.codes = array("i")

    def extend(self, cells: Sequence[str]) -> None:
        self.codes.extend(map(self.places.__getitem__, cells))


def _by_finding(whole: Column, names: _Coded, rejections: Rejections) -> dict[str, Column]:
    """Names that differ only in case, spaces or punctuation are one finding."""
    spellings = defaultdict(list)
    for name in names.places:
        spellings[squash(name)].append(name)
    columns = {}
    for squashed, written in spellings.items():
        is_wanted = np.array([name in written for name in names.places])
        rows = np.flatnonzero(is_wanted[np.asarray(names.codes)])
        if squashed:
            columns[printable(written[0].strip())] = whole.only(rows)
        else:
            lines = (f"line {number}" for number in whole.lines[rows])
            rejections.add_many(Why.BROKEN, len(rows), lines, "the row names no finding")
    return columns
