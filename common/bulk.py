"""Writing millions of plain rows, several times faster than `bulk_create`."""

import csv
import io
from collections.abc import Iterable, Sequence

from django.db import connection, models


def insert_rows(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            text = io.StringIO()
            csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
            text.seek(0)
            # The csv module writes None as it does "", and no text column here may be null.
            fields = model._meta.concrete_fields
            nullable = [quote(f.column) for f in fields if f.null and f.column in columns]
            nulls = f", FORCE_NULL ({', '.join(nullable)})" if nullable else ""
            with connection.wrap_database_errors:
                cursor.copy_expert(f"COPY {target} FROM STDIN (FORMAT csv{nulls})", text)
        else:
            marks = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", list(rows))


def insert_numbered(
    model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[object]]
) -> Sequence[int]:
    """Returns the new rows' ids. Call it in a transaction."""
    if not rows:
        return []
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            next_id = "nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass))"
            cursor.execute(f"SELECT {next_id} FROM generate_series(1, %s)", [table, len(rows)])
            ids: Sequence[int] = [pk for (pk,) in cursor.fetchall()]
        else:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
            last = cursor.fetchone()[0] or 0
            ids = range(last + 1, last + 1 + len(rows))
    insert_rows(model, ["id", *columns], ((pk, *row) for pk, row in zip(ids, rows, strict=True)))
    return ids


def update_planner_statistics() -> None:
    """SQLite gathers none by itself, and without them walks a whole dataset to find a few rows."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA analysis_limit = 5000")
            cursor.execute("ANALYZE")
