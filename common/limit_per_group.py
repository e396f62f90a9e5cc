from collections.abc import Collection
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

SLOT = object()


def limit_per_group(
    rows: QuerySet[Any, Any], field: str, values: Collection[int | str], count: int
) -> list[tuple[Any, ...]]:
    """For each value of `field`, the first rows of a `values_list` of text and numbers.

    It is one UNION of small queries. A window function would read every row of each group, and
    separate queries cost Django milliseconds each.
    """
    if not values:
        return []
    sql, fixed = rows.filter(**{field: RawSQL("%s", [SLOT])})[:count].query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            " UNION ALL ".join([f"SELECT * FROM ({sql}) AS own"] * len(values)),
            [value if each is SLOT else each for value in values for each in fixed],
        )
        return cursor.fetchall()
