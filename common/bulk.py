"""Reading and writing millions of plain rows, several times faster than the ORM."""

import csv
import io
import itertools
import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from numpy.typing import NDArray
from psycopg2.extras import execute_values

COPY_HEADER_BYTES, COPY_TRAILER_BYTES = 19, 2


class Among(models.Lookup):
    """`__in` for thousands of texts or whole numbers, without Django's work on each."""

    prepare_rhs = False

    def __init__(self, field: str, values: Iterable[int | str]) -> None:
        super().__init__(models.F(field), list(values))

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        column, _ = self.process_lhs(compiler, connection)
        if connection.vendor == "postgresql":
            return f"{column} = ANY(%s)", [self.rhs]
        return f"{column} IN (SELECT value FROM json_each(%s))", [json.dumps(self.rhs)]


def integer_columns(rows: models.QuerySet[Any, Any]) -> NDArray[np.int64]:
    """A `values_list` of whole numbers or booleans, none null, as columns x rows."""
    width = len(rows.query.selected or ())
    try:
        sql, parameters = rows.query.sql_with_params()
    except EmptyResultSet:
        return np.empty((width, 0), np.int64)
    with connection.cursor() as cursor:
        if connection.vendor != "postgresql":
            cursor.execute(sql, parameters)
            flat = np.fromiter(itertools.chain.from_iterable(cursor.cursor), np.int64)
            return flat.reshape(-1, width).T
        copy, query = io.BytesIO(), cursor.mogrify(sql, parameters).decode()
        with connection.wrap_database_errors:
            cursor.copy_expert(f"COPY ({query}) TO STDOUT (FORMAT binary)", copy)
    return _from_binary_copy(np.frombuffer(copy.getbuffer(), np.uint8), width)


def _from_binary_copy(copy: NDArray[np.uint8], width: int) -> NDArray[np.int64]:
    """Each row is its number of fields, then each field's size and value, all big-endian."""
    body, offset, fields = copy[COPY_HEADER_BYTES:-COPY_TRAILER_BYTES], 2, []
    if not len(body):
        return np.empty((width, 0), np.int64)
    for _ in range(width):
        size = int.from_bytes(body[offset : offset + 4].tobytes())
        fields.append((f">i{size}", offset + 4))
        offset += 4 + size
    shape = len(body) // offset
    return np.array([np.ndarray(shape, kind, body, at, offset) for kind, at in fields], np.int64)


def upsert_rows(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    updated: Iterable[str],
) -> None:
    """Insert each row or, if its primary key is taken, set only the `updated` columns."""
    quote = connection.ops.quote_name
    changes = ", ".join(f"{quote(name)} = EXCLUDED.{quote(name)}" for name in updated)
    conflict = f"ON CONFLICT ({quote(str(model._meta.pk.column))}) DO UPDATE SET {changes}"
    insert_values(model, columns, rows, conflict)


def insert_values(
    model: type[models.Model],
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    conflict: str = "",
) -> None:
    """For any value that the driver takes. `insert_rows` is quicker, for text and numbers."""
    statement = f"INSERT INTO {_target(model, columns)} VALUES %s {conflict}"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            execute_values(cursor, statement, rows, page_size=1000)
        else:
            cursor.executemany(statement % f"({', '.join(['%s'] * len(columns))})", list(rows))


def insert_rows(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    if connection.vendor != "postgresql":
        return insert_values(model, columns, rows)
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    text.seek(0)
    # The csv module writes None as it does "", and no text column here may be null.
    quote, fields = connection.ops.quote_name, model._meta.concrete_fields
    nullable = [quote(f.attname) for f in fields if f.null and f.attname in columns]
    nulls = f", FORCE_NULL ({', '.join(nullable)})" if nullable else ""
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.copy_expert(f"COPY {_target(model, columns)} FROM STDIN (FORMAT csv{nulls})", text)
    return None


def _target(model: type[models.Model], columns: Sequence[str]) -> str:
    quote = connection.ops.quote_name
    return f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"


def insert_numbered(
    model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]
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


def commit_without_waiting() -> None:
    """For a batch that its job would write again. The job's last commit waits for all before it."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL synchronous_commit = off")
