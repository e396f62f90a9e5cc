"""What every kind of table is first read into: numbered rows of text cells."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

HEADER_SEARCH_LINES = 50
# These stand for a cell that has content and no text. Such a cell matters only if it is used.
NO_VALUE, NESTED = "#NO-VALUE!", "#NESTED!"
UNREADABLE_CELLS = {
    NO_VALUE: "is a formula without a value; open the workbook in Excel and save it again",
    NESTED: "is a JSON object, and not text",
}


class Line(NamedTuple):
    number: int
    cells: list[str]
    problem: str = ""


class Grid(NamedTuple):
    """One way to read a sheet: a row that may be its header, and the rows below that."""

    header: list[str]
    lines: Callable[[], Iterator[Line]]


class Sheet(NamedTuple):
    name: str  # for messages: the file's, and in a workbook of several the sheet's too
    grids: list[Grid]
    is_hidden: bool = False
