"""The sheets of an Excel workbook, with each cell as the text that it stands for."""

import contextlib
import datetime
import itertools
import re
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from common.refusal import Refusal
from corpus.formats.archives import Allowance
from corpus.formats.grids import HEADER_SEARCH_LINES, NO_VALUE, Grid, Line, Sheet
from corpus.formats.limits import BYTES_FOR_A_CELL, MAX_COLUMNS, MAX_SHEET_ROWS
from corpus.formats.records import File
from corpus.formats.workbook_survey import Survey

EXCEL_DIGITS = 15
# How a workbook writes a control character, such as _x000D_ for a carriage return.
ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f]|00A0)_")

warnings.filterwarnings("ignore", module="openpyxl")


def workbook_sheets(path: Path) -> list[Sheet]:
    with _damage_as_refusal(path):
        workbook = _Workbook(path)
    sheets = []
    for sheet in workbook.values.worksheets:
        filled = (line for line in workbook.lines(sheet.title, 0) if any(line.cells))
        if (first := next(filled, None)) is None:
            continue
        top = itertools.takewhile(lambda line: line.number <= HEADER_SEARCH_LINES, filled)
        grids = [
            Grid(
                [name.strip() for name in line.cells],
                partial(workbook.lines, sheet.title, line.number),
            )
            for line in (first, *top)
        ]
        name = f"{path.name}, sheet {sheet.title}"
        sheets.append(Sheet(name, grids, is_hidden=sheet.sheet_state != "visible"))
    if len(sheets) == 1 and not sheets[0].is_hidden:
        return [sheets[0]._replace(name=path.name)]
    return sheets


def without_escapes(text: str) -> str:
    """A CSV that was made from a workbook often keeps its escapes too."""
    if "_x00" not in text:
        return text
    return ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), text)


class _Workbook:
    def __init__(self, path: Path) -> None:
        import openpyxl  # Late: the web process seldom needs it.

        self._path = path
        self._survey = Survey(path)
        load = partial(openpyxl.load_workbook, path, read_only=True, keep_links=False)
        self.values = load(data_only=True)
        # openpyxl gives either a formula or its value, so it takes two readings to miss a value.
        self._formulas = load(data_only=False) if self._survey.has_formulas else None

    def lines(self, title: str, after: int) -> Iterator[Line]:
        # One shared string may fill every cell, and one cell far to the right widens its row.
        allowance = Allowance(File(self._path.name, self._path), is_text=True)
        formula_rows = _rows(self._formulas[title], after) if self._formulas else None
        with _damage_as_refusal(self._path):
            for number, row in enumerate(_rows(self.values[title], after), after + 1):
                if number > MAX_SHEET_ROWS:
                    raise Refusal(f"{self._path.name} has over {MAX_SHEET_ROWS:,} rows, the limit.")
                formulas = next(formula_rows) if formula_rows else ()
                if not row:
                    continue
                cells = ["" if cell.value is None else _as_text(cell) for cell in row]
                for index, formula in enumerate(formulas):
                    if formula.data_type == "f" and self._lacks_value(row[index]):
                        cells[index] = NO_VALUE
                allowance.spend(sum(map(len, cells)) + len(cells) * BYTES_FOR_A_CELL, members=0)
                if any(cells[MAX_COLUMNS:]):
                    raise Refusal(f"{self._path.name} has over {MAX_COLUMNS:,} columns, the limit.")
                yield Line(number, cells[:MAX_COLUMNS])

    def _lacks_value(self, cell: Any) -> bool:
        if cell.value is None:
            return cell.data_type != "str"  # That is a formula whose value is the empty text.
        return cell.value == 0 and self._survey.is_uncalculated


def _rows(sheet: Any, after: int) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Some programs declare a wrong size.
    return sheet.iter_rows(min_row=after + 1)


@contextlib.contextmanager
def _damage_as_refusal(path: Path) -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:  # openpyxl raises anything at all on a damaged file.
        kind = type(error).__name__
        raise Refusal(f"{path.name} is damaged, encrypted or no workbook ({kind}).") from None


def _as_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.date):
        return value.isoformat()
    if not isinstance(value, int | float) or value != int(value):
        return without_escapes(str(value))
    digits = str(int(value))
    has_every_digit = isinstance(value, int) and len(digits.rstrip("0")) > EXCEL_DIGITS
    if len(digits) > EXCEL_DIGITS and not has_every_digit:
        return f"{value:.{EXCEL_DIGITS - 1}E}"  # As Excel shows a number whose last digits it lost.
    # An id that is stored as a number keeps its leading zeros only in its format.
    padded = re.fullmatch("0+", cell.number_format or "")
    return digits.zfill(len(padded[0])) if padded else digits
