"""What was wrong with a table of scores. All is counted, and the first of each kind listed."""

import itertools
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum

from corpus.formats.checks import printable
from corpus.formats.records import Rejected

MOST_LISTED = 10_000  # of each kind


class Why(StrEnum):
    COLUMN = "column"
    BROKEN = "broken"
    UNMATCHED = "unmatched"
    REPEATED = "repeated"
    CONTRADICTED = "contradicted"
    UNREADABLE = "unreadable"


class Rejections:
    def __init__(self) -> None:
        self.counts: Counter[Why] = Counter()
        self._listed: dict[Why, list[Rejected]] = {why: [] for why in Why}

    def add(self, why: Why, item: str, cause: str) -> None:
        self.add_many(why, 1, [item], cause)

    def add_many(self, why: Why, count: int, items: Iterable[str], cause: str) -> None:
        self.counts[why] += count
        room = MOST_LISTED - len(self._listed[why])
        self._listed[why] += [
            Rejected(printable(item), cause) for item in itertools.islice(items, room)
        ]

    @property
    def listed(self) -> list[Rejected]:
        listed = []
        for why, own in self._listed.items():
            listed += own
            if more := self.counts[why] - len(own):
                listed.append(Rejected(f"{more:,} more, too many to list", why.value))
        return listed

    def first(self, count: int) -> list[Rejected]:
        """Some of every kind."""
        kinds = [own for own in self._listed.values() if own]
        return [each for own in kinds for each in own[: count // len(kinds)]]
