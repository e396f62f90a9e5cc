"""CSV output that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from common.batches import batches

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_chunks(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    for batch in batches(rows, 2000):
        chunk = io.StringIO()
        csv.writer(chunk).writerows([_inert(cell) for cell in row] for row in batch)
        yield chunk.getvalue()


def csv_download(name: str, rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        csv_chunks(rows),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
