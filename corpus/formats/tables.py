"""A table as people and spreadsheets save it: finding its header, and naming its cells."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from common.refusal import Refusal
from corpus.formats.grids import HEADER_SEARCH_LINES, Grid, possible_grids
from corpus.formats.limits import MAX_COLUMNS

OVERFULL = "more cells than the header; put quotation marks around text with a separator in it"


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by field, stripped; empty for a column that the table lacks
    problem: str
    in_order: list[str]  # every cell, as long as the header


class Table:
    """A file's rows under the header that holds the most fields.

    `spellings` gives each field's other names, and `chosen` a column that goes before them, or
    none at all if it is "". Case, spaces and punctuation do not count.
    """

    def __init__(
        self,
        path: Path,
        spellings: Mapping[str, Sequence[str]],
        required: Sequence[str] = (),
        chosen: Mapping[str, str] | None = None,
    ) -> None:
        self.path = path
        taken = {field: squash(name) for field, name in (chosen or {}).items()}
        self._names = {
            field: [name for name in map(squash, [field, *others]) if name not in taken.values()]
            for field, others in spellings.items()
        }
        for field in taken.keys() & self._names.keys():
            self._names[field] = [taken[field], *self._names[field]] if taken[field] else []

        self._grid = max(possible_grids(path), key=self._merit, default=Grid([], lambda: iter(())))
        self.header = [re.sub(r"[\0\ud800-\udfff]", "", name) for name in self._grid.header]
        if len(self.header) > MAX_COLUMNS:
            raise Refusal(f"{path.name} has over {MAX_COLUMNS:,} columns, the limit.")
        self.columns = self._locate_fields(self.header)
        if missing := [field for field in required if field not in self.columns]:
            raise Refusal(
                f"{path.name} has no column named {' or '.join(missing)}. "
                f"Its header must be in the first {HEADER_SEARCH_LINES} lines."
            )
        for index in self.columns.values():
            if [squash(name) for name in self.header].count(squash(self.header[index])) > 1:
                raise Refusal(f"{path.name} has two columns named {self.header[index]!r}.")

    def __iter__(self) -> Iterator[Row]:
        width, blank = len(self.header), dict.fromkeys(self._names, "")
        for number, raw, problem in self._grid.lines():
            cells = [cell.replace("\0", " ").strip() for cell in raw]
            if problem or any(cells[width:]):
                yield Row(number, blank, problem or OVERFULL, [""] * width)
            elif any(cells) and cells != self.header:
                cells += [""] * (width - len(cells))
                found = {field: cells[index] for field, index in self.columns.items()}
                yield Row(number, blank | found, "", cells)

    def column(self, field: str) -> Iterator[tuple[int, str]]:
        """Each line's number and cell, several times quicker than whole rows."""
        index = self.columns[field]
        return (
            (n, cells[index].strip()) for n, cells, _ in self._grid.lines() if index < len(cells)
        )

    def count_rows(self) -> int:
        return sum(any(line.cells) for line in self._grid.lines())

    def where(self, row: Row) -> str:
        return f"{self.path.name}, line {row.line}"

    def _merit(self, grid: Grid) -> tuple[int, int]:
        """Without a known name to go by, the header is the first of the fullest rows."""
        names = [name for name in grid.header if len(name) < 60 and re.search(r"[^\W\d]", name)]
        return len(self._locate_fields(grid.header)), len(names)

    def _locate_fields(self, header: Sequence[str]) -> dict[str, int]:
        squashed = [squash(name) for name in header[:MAX_COLUMNS]]
        columns = {}
        for field, names in self._names.items():
            if present := [name for name in names if name in squashed]:
                columns[field] = squashed.index(present[0])
        return columns


def squash(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()
