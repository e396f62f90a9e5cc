"""CSV output that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from django.http import StreamingHttpResponse
from more_itertools import chunked

from common.downloads import download

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NEEDS_QUOTES = re.compile(r'[",\r\n]')


def csv_chunks(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    for batch in chunked(rows, 2000):
        chunk = io.StringIO()
        csv.writer(chunk).writerows([_inert(cell) for cell in row] for row in batch)
        yield chunk.getvalue()


def csv_download(name: str, rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    return download(name, csv_chunks(rows), "text/csv")


def csv_cell(text: str) -> str:
    inert = str(_inert(text))
    return '"{}"'.format(inert.replace('"', '""')) if NEEDS_QUOTES.search(inert) else inert


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
