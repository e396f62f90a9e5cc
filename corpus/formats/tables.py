"""A table as people and spreadsheets save it: finding its header, and naming its cells."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from common.refusal import Refusal
from corpus.formats import limits
from corpus.formats.delimited import delimited_grids
from corpus.formats.grids import HEADER_SEARCH_LINES, UNREADABLE_CELLS, Grid, Line, Sheet
from corpus.formats.json_lines import json_grid
from corpus.formats.limits import MAX_COLUMNS
from corpus.formats.text import Text, suffix_of
from corpus.formats.workbooks import workbook_sheets

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
TABLE_SUFFIXES = (".csv", ".tsv", ".xls", *WORKBOOK_SUFFIXES, *JSON_LINES_SUFFIXES)
OVERFULL = "more cells than the header; put quotation marks around text with a separator in it"
NO_GRID = Grid([], lambda: iter(()))


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by field, stripped; empty for a column that the table lacks
    problem: str
    in_order: list[str]  # every cell, as long as the header
    has_spare_cells: bool = False  # empty ones, beyond the header


def sheets_in(path: Path, encoding: str = "") -> list[Sheet]:
    """A workbook's sheets that are not empty. Any other table is one sheet."""
    suffix = suffix_of(path)
    if suffix == ".xls":
        raise Refusal(f"{path.name} is in Excel's old format. Save it as .xlsx or CSV.")
    if suffix in WORKBOOK_SUFFIXES:
        return workbook_sheets(path)
    text = Text(path, encoding)
    if suffix in (*JSON_LINES_SUFFIXES, ".json"):
        return [Sheet(path.name, [json_grid(text)])]
    return [Sheet(path.name, delimited_grids(text))]


class Table:
    """A sheet's rows under the header that holds the most fields.

    `spellings` gives each field's names, the best first; its own comes first unless it is listed.
    `chosen` gives a column that goes before them, or none at all if it is "". Case, spaces and
    punctuation do not count. Without a `sheet`, the visible one with the best header is read.
    """

    def __init__(
        self,
        path: Path,
        spellings: Mapping[str, Sequence[str]],
        required: Sequence[str] = (),
        chosen: Mapping[str, str] | None = None,
        encoding: str = "",
        sheet: Sheet | None = None,
    ) -> None:
        self.path = path
        self._names = _names_by_field(spellings, chosen or {})
        sheet = sheet or self._only_sheet(sheets_in(path, encoding), required)
        self.name = sheet.name
        self._grid = self._best_grid(sheet)
        self.header = [re.sub(r"[\0\ud800-\udfff]", "", name) for name in self._grid.header]
        if len(self.header) > MAX_COLUMNS:
            raise Refusal(f"{self.name} has over {MAX_COLUMNS:,} columns, the limit.")
        self.columns = self._locate_fields(self.header)
        if missing := [field for field in required if field not in self.columns]:
            raise Refusal(
                f"{self.name} has no column named {' or '.join(missing)}. "
                f"Its header must be in the first {HEADER_SEARCH_LINES} lines."
            )
        for index in self.columns.values():
            if [squash(name) for name in self.header].count(squash(self.header[index])) > 1:
                raise Refusal(f"{self.name} has two columns named {self.header[index]!r}.")
        # Short rows are filled up to the header's width, so a small file could be a huge table.
        cells = max(limits.HARMLESS_CELLS, path.stat().st_size * limits.MAX_CELLS_FOR_A_BYTE)
        self._most_rows = cells // max(1, len(self.header))

    def __iter__(self) -> Iterator[Row]:
        width = len(self.header)
        blank = dict.fromkeys(self._names, "")
        for number, raw, problem in self._filled_lines():
            cells = [cell.replace("\0", " ").strip() for cell in raw]
            if problem or any(cells[width:]):
                yield Row(number, blank, problem or OVERFULL, [""] * width)
            elif any(cells) and cells != self.header:
                cells += [""] * (width - len(cells))
                if not UNREADABLE_CELLS.keys().isdisjoint(cells) and (fault := self._fault(cells)):
                    yield Row(number, blank, fault, [""] * width)
                else:
                    found = {field: cells[index] for field, index in self.columns.items()}
                    yield Row(number, blank | found, "", cells, len(cells) > width)

    def column(self, field: str) -> Iterator[tuple[int, str]]:
        """Each line's number and cell, several times quicker than whole rows."""
        index = self.columns[field]
        return (
            (n, cells[index].strip()) for n, cells, _ in self._filled_lines() if index < len(cells)
        )

    def count_rows(self) -> int:
        return sum(1 for _ in self._filled_lines())

    def where(self, row: Row) -> str:
        return f"{self.name}, line {row.line}"

    def _filled_lines(self) -> Iterator[Line]:
        rows = 0
        for line in self._grid.lines():
            if line.problem or any(line.cells):
                rows += 1
                if rows > self._most_rows:
                    raise Refusal(
                        f"{self.name} has over {limits.MAX_CELLS_FOR_A_BYTE} cells for each byte "
                        "of its size, the limit."
                    )
                yield line

    def _fault(self, cells: list[str]) -> str:
        for index in self.columns.values():
            if cells[index] in UNREADABLE_CELLS:
                return f"{self.header[index]} {UNREADABLE_CELLS[cells[index]]}"
        return ""

    def _only_sheet(self, sheets: list[Sheet], required: Sequence[str]) -> Sheet:
        visible = [sheet for sheet in sheets if not sheet.is_hidden]
        fitting = [
            sheet.name
            for sheet in visible
            if self._locate_fields(self._best_grid(sheet).header).keys() >= set(required)
        ]
        if required and len(fitting) > 1:
            raise Refusal(f"{fitting[0]} and {fitting[1]} both hold a table. Put it on one sheet.")
        empty = Sheet(self.path.name, [])
        return max(visible, key=lambda sheet: self._merit(self._best_grid(sheet)), default=empty)

    def _best_grid(self, sheet: Sheet) -> Grid:
        return max(sheet.grids, key=self._merit, default=NO_GRID)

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


def _names_by_field(
    spellings: Mapping[str, Sequence[str]], chosen: Mapping[str, str]
) -> dict[str, list[str]]:
    taken = {field: squash(name) for field, name in chosen.items()}
    by_field = {}
    for field, others in spellings.items():
        written = others if field in others else [field, *others]
        names = [name for name in map(squash, written) if name not in taken.values()]
        if field in taken:
            names = [taken[field], *names] if taken[field] else []
        by_field[field] = names
    return by_field


def squash(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()
