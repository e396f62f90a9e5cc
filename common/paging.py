import functools
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet

COUNTED_AHEAD = 2000


class CappedPaginator(Paginator):
    """Counting a million matches takes longer than anyone would page through them."""

    most_counted = COUNTED_AHEAD

    @functools.cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        return rows.order_by()[: self.most_counted].count()

    @property
    def is_capped(self) -> bool:
        return self.count == self.most_counted


def capped_page(rows: QuerySet[Any], size: int, number: str | None) -> Page:
    paginator = CappedPaginator(rows, size)
    if number and number.isdecimal() and len(number) < 7:
        paginator.most_counted += size * max(int(number) - 1, 0)
    return paginator.get_page(number)
