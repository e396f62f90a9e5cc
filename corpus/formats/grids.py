"""Delimited text, Excel workbooks and JSON Lines, each as numbered rows of text cells."""

import csv
import datetime
import itertools
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from common.refusal import Refusal
from corpus.formats.archives import Allowance, spend_on_zip
from corpus.formats.limits import MAX_COLUMNS, MAX_LINE_CHARACTERS
from corpus.formats.records import File
from corpus.formats.text import Text, suffix_of

DELIMITERS = ",;\t|"
HEADER_SEARCH_LINES = 50
JSON_SUFFIXES = (".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", *JSON_SUFFIXES)
MAX_SHEET_ROWS = 2**20  # Excel's own

# Longer than any report, so that an overlong one is rejected as a row and not as a file.
csv.field_size_limit(MAX_LINE_CHARACTERS)
warnings.filterwarnings("ignore", module="openpyxl")


class Line(NamedTuple):
    number: int
    cells: list[str]
    problem: str = ""


class Grid(NamedTuple):
    """One way to read a file: a row that may be its header, and the rows below that."""

    header: list[str]
    lines: Callable[[], Iterator[Line]]


def possible_grids(path: Path) -> list[Grid]:
    if suffix_of(path) == ".xls":
        raise Refusal(f"{path.name} is in Excel's old format. Save it as .xlsx or CSV.")
    if suffix_of(path) == ".xlsx":
        return _sheet_grids(path)
    text = Text(path)
    if suffix_of(path) in JSON_SUFFIXES:
        return [_json_grid(text)]
    return [
        Grid([name.strip() for name in names], partial(_delimited, text, number, delimiter))
        for number, line in enumerate(itertools.islice(text, HEADER_SEARCH_LINES), 1)
        for delimiter in DELIMITERS
        for names in csv.reader([line[: 2**16]], delimiter=delimiter, skipinitialspace=True)
    ]


def _delimited(text: Text, header_line: int, delimiter: str) -> Iterator[Line]:
    body = itertools.islice(text, header_line, None)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = header_line + reader.line_num + 1
        try:
            yield Line(number, next(reader))
        except StopIteration:
            return
        except csv.Error:
            last = header_line + reader.line_num
            reach = f" and runs to line {last}" if last > number else ""
            yield Line(number, [], f"a quotation mark is not closed or doubled{reach}")


def _sheet_grids(path: Path) -> list[Grid]:
    import openpyxl  # Late: the web process seldom needs it.

    def lines(sheet: Any, after: int) -> Iterator[Line]:
        sheet.reset_dimensions()  # Some programs declare a wrong size.
        try:
            for number, row in enumerate(sheet.iter_rows(min_row=after + 1), after + 1):
                if number > MAX_SHEET_ROWS:
                    raise ValueError("too many rows")
                if len(row) > MAX_COLUMNS:
                    raise Refusal(f"{path.name} has over {MAX_COLUMNS:,} columns, the limit.")
                yield Line(number, [_as_shown(cell) for cell in row])
        except Refusal:
            raise
        except Exception as error:  # openpyxl raises anything at all on a damaged file.
            raise _not_a_workbook(path, error) from None

    try:
        with zipfile.ZipFile(path) as packed:
            spend_on_zip(packed, Allowance(File(path.name, path)))
        workbook = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except Refusal:
        raise
    except Exception as error:
        raise _not_a_workbook(path, error) from None
    return [
        Grid([name.strip() for name in line.cells], partial(lines, sheet, line.number))
        for sheet in workbook.worksheets
        for line in itertools.islice(lines(sheet, 0), HEADER_SEARCH_LINES)
    ]


def _not_a_workbook(path: Path, error: Exception) -> Refusal:
    return Refusal(f"{path.name} is damaged, encrypted or no workbook ({type(error).__name__}).")


def _as_shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, int | float) and value == int(value):
        # An id that is stored as a number keeps its leading zeros only in its format.
        padded = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return "" if value is None else str(value).replace("_x000D_", "")


def _json_grid(text: Text) -> Grid:
    def objects() -> Iterator[tuple[int, dict[str, Any] | None]]:
        for number, line in enumerate(text, 1):
            if line.strip():
                try:
                    value = json.loads(line, parse_int=str, parse_float=str)
                except (ValueError, RecursionError):
                    value = None
                yield number, value if isinstance(value, dict) else None

    keys: dict[str, None] = {}
    for _, each in objects():
        keys |= dict.fromkeys(each or ())
        if len(keys) > MAX_COLUMNS:
            break

    def lines() -> Iterator[Line]:
        for number, each in objects():
            if each is None:
                yield Line(number, [], "the line is not one JSON object")
            else:
                yield Line(number, [_json_cell(each.get(key)) for key in keys])

    return Grid(list(keys), lines)


def _json_cell(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(part for part in value if isinstance(part, str))
    return str(int(value)) if isinstance(value, bool) else value if isinstance(value, str) else ""
