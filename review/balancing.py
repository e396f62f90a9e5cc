"""Dealing cases and readers into a split-plot's groups, and readers into a cross-over's orders."""

import itertools
import random
from collections.abc import Mapping, Sequence

from more_itertools import chunked

from review.models import Assignment, Case, Study


def group_cases(
    study: Study, cases: Sequence[Case], positive_for: Mapping[int, list[bool]]
) -> None:
    """Like cases go to the groups in turn. `positive_for` is each exam's report, by question."""
    shuffled = random.Random(f"{study.seed}:groups").sample(list(cases), len(cases))
    shuffled.sort(key=lambda case: (positive_for[case.exam_id], case.stratum, case.pool))
    for place, case in enumerate(shuffled):
        case.group = place % study.groups + 1


def arrange_readers(study: Study, readers: Sequence[Assignment]) -> None:
    """Readers of like experience go to different groups, and begin with different treatments."""
    generator = random.Random(f"{study.seed}:readers")
    ranked = sorted(readers, key=lambda reader: reader.user.username)
    generator.shuffle(ranked)
    ranked.sort(key=lambda reader: reader.years_of_experience or 0)
    groups = list(range(1, study.groups + 1))
    # Forth and back, or the last group would get the most experienced of every round.
    for reader, group in zip(ranked, itertools.cycle([*groups, *reversed(groups)])):
        reader.group = group
    if not study.is_crossover:
        return
    left_over = itertools.cycle(generator.sample([True, False], 2))
    for group in groups:
        for pair in chunked([reader for reader in ranked if reader.group == group], 2):
            orders = generator.sample([True, False], 2) if len(pair) == 2 else [next(left_over)]
            for reader, aided_first in zip(pair, orders, strict=True):
                reader.aided_first = aided_first
