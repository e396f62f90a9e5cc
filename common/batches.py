import itertools
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """`itertools.batched`, which Python 3.11 lacks."""
    remaining = iter(items)
    while batch := list(itertools.islice(remaining, size)):
        yield batch


def read_ahead(items: Iterator[list[Item]]) -> Iterator[list[Item]]:
    """Make the next batch in a thread, while the caller waits for the database with this one."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield batch
