"""CSV, and tables with semicolons, tabs or bars between their cells."""

import csv
import itertools
from collections.abc import Iterator
from functools import partial

from corpus.formats.grids import HEADER_SEARCH_LINES, Grid, Line
from corpus.formats.limits import MAX_COLUMNS, MAX_LINE_CHARACTERS
from corpus.formats.text import Text

DELIMITERS = ",;\t|"
LONGEST_HEADER = 2**16

# Longer than any report, so that an overlong one is rejected as a row and not as a file.
csv.field_size_limit(MAX_LINE_CHARACTERS)


def delimited_grids(text: Text) -> list[Grid]:
    return [
        Grid([name.strip() for name in names], partial(_lines, text, number, delimiter))
        for number, line in enumerate(itertools.islice(text, HEADER_SEARCH_LINES), 1)
        for delimiter in DELIMITERS
        for names in csv.reader([line[:LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True)
    ]


def _lines(text: Text, header_line: int, delimiter: str) -> Iterator[Line]:
    body = itertools.islice(text, header_line, None)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = header_line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            last = header_line + reader.line_num
            reach = f" and runs to line {last}" if last > number else ""
            yield Line(number, [], f"a quotation mark is not closed or doubled{reach}")
        else:
            if len(cells) > 2 * MAX_COLUMNS:
                yield Line(number, [], f"the row has over {MAX_COLUMNS:,} cells, the limit")
            else:
                yield Line(number, cells)
