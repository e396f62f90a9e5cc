"""Rows of `parts/bars.html`: a small picture that is drawn in the page itself."""

from collections.abc import Iterable
from typing import NamedTuple

MOST = 10


class Bar(NamedTuple):
    name: str
    length: float  # from 0 to 1
    text: str
    interval: tuple[float, float] | None = None


def largest_counts(counts: Iterable[tuple[str, int]]) -> list[Bar]:
    """The largest first, and none for a count of 0."""
    ranked = sorted((each for each in counts if each[1]), key=lambda each: -each[1])[:MOST]
    return [Bar(name, count / ranked[0][1], f"{count:,}") for name, count in ranked]
