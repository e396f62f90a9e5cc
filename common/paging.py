import functools
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet

MOST_COUNTED = 10_000


class CappedPaginator(Paginator):
    """Counting a million matches takes longer than anyone would page through them."""

    @functools.cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return rows.order_by()[:MOST_COUNTED].count()

    @property
    def is_capped(self) -> bool:
        return self.count == MOST_COUNTED


def capped_page(rows: QuerySet[Any], size: int, number: str | None) -> Page:
    return CappedPaginator(rows, size).get_page(number)
