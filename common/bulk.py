"""Writing millions of plain rows, several times faster than `bulk_create`."""

import csv
import io
from collections.abc import Iterable, Sequence

from django.db import connection, models


def insert_rows(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[int | float | str]]
) -> None:
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            text = io.StringIO()
            csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
            text.seek(0)
            cursor.copy_expert(f"COPY {target} FROM STDIN WITH CSV", text)
        else:
            marks = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", list(rows))


def update_planner_statistics() -> None:
    """SQLite gathers none by itself, and without them walks a whole dataset to find a few rows."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA analysis_limit = 5000")
            cursor.execute("ANALYZE")
