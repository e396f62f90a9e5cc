"""Delimited text as people and spreadsheets save it."""

import csv
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from common.refusal import Refusal

DELIMITERS = ",;\t|"
HEADER_SEARCH_LINES = 50

# Longer than any report, so that an overlong one is rejected as a row and not as a file.
csv.field_size_limit(2**24)


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by field, stripped; empty for a column that the table lacks
    problem: str = ""


class Table:
    """A file's rows under the header that holds the required fields.

    `spellings` gives each field's other names. Case, spaces and punctuation do not count.
    """

    def __init__(
        self, path: Path, spellings: Mapping[str, Sequence[str]], required: Sequence[str]
    ) -> None:
        self.path = path
        self._spellings = spellings
        self._encoding = _encoding_of(path)
        self._header_line, self._delimiter, self.header = self._find_header(required)
        self.columns = self._locate_fields(self.header)
        for index in self.columns.values():
            if [_squash(name) for name in self.header].count(_squash(self.header[index])) > 1:
                raise Refusal(f"{path.name} has two columns named {self.header[index]!r}.")

    def __iter__(self) -> Iterator[Row]:
        with self.path.open(encoding=self._encoding, newline="") as file:
            body = itertools.islice(file, self._header_line, None)
            reader = csv.reader(body, delimiter=self._delimiter, skipinitialspace=True, strict=True)
            while True:
                line = self._header_line + reader.line_num + 1
                try:
                    cells = [cell.replace("\0", " ").strip() for cell in next(reader)]
                except StopIteration:
                    return
                except csv.Error:
                    last = self._header_line + reader.line_num
                    reach = f" and runs to line {last}" if last > line else ""
                    yield self._row(line, [], f"a quotation mark is not closed or doubled{reach}")
                    continue
                if any(cells[len(self.header) :]):
                    problem = f"more cells than the header; quote text with {self._delimiter!r}"
                    yield self._row(line, [], problem)
                elif any(cells) and cells != self.header:
                    yield self._row(line, cells, "")

    def where(self, row: Row) -> str:
        return f"{self.path.name}, line {row.line}"

    def _row(self, line: int, cells: list[str], problem: str) -> Row:
        found = {field: cells[index] for field, index in self.columns.items() if index < len(cells)}
        return Row(line, dict.fromkeys(self._spellings, "") | found, problem)

    def _find_header(self, required: Sequence[str]) -> tuple[int, str, list[str]]:
        with self.path.open(encoding=self._encoding, newline="") as file:
            lines = [file.readline(2**20) for _ in range(HEADER_SEARCH_LINES)]
        candidates = [
            (number, delimiter, [name.strip() for name in names])
            for number, line in enumerate(lines, 1)
            for delimiter in DELIMITERS
            for names in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        ]
        best = max(candidates, key=lambda candidate: len(self._locate_fields(candidate[2])))
        if missing := [field for field in required if field not in self._locate_fields(best[2])]:
            raise Refusal(
                f"{self.path.name} has no column named {' or '.join(missing)}. "
                f"Its header must be in the first {HEADER_SEARCH_LINES} lines."
            )
        return best

    def _locate_fields(self, header: Sequence[str]) -> dict[str, int]:
        squashed = [_squash(name) for name in header]
        columns = {}
        for field, others in self._spellings.items():
            if present := [name for name in map(_squash, [field, *others]) if name in squashed]:
                columns[field] = squashed.index(present[0])
        return columns


def _squash(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def _encoding_of(path: Path) -> str:
    if not path.is_file():
        raise Refusal(f"{path} is not a file.")
    match = charset_normalizer.from_path(
        path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0
    ).best()
    if match is None:
        raise Refusal(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return "utf-8-sig" if match.encoding == "utf_8" else match.encoding
