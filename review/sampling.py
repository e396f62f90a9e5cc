"""Drawing an evaluation set, and each reader's order of it."""

import heapq
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from common.refusal import Refusal
from review.models import Case, Study

MAX_CASES = 5000


class Candidate(NamedTuple):
    exam: int
    patient: int
    source_id: str
    stratum: str = ""


def draw_pools(
    study: Study, candidates: Sequence[Candidate], hits: Sequence[set[int]]
) -> dict[int, str]:
    """Each drawn exam's pool. `hits` holds, for each question, the exams that its search found."""
    shuffled = sorted(candidates, key=lambda candidate: candidate.source_id)
    random.Random(study.seed).shuffle(shuffled)
    pools: dict[int, str] = {}
    patients: set[int] = set()

    def is_free(candidate: Candidate) -> bool:
        seen = study.one_per_patient and candidate.patient in patients
        return candidate.exam not in pools and not seen

    def take(wanted: int, pool: str, offered: Sequence[Candidate]) -> None:
        for candidate in islice(_in_turns(offered, study.allocation, is_free), max(wanted, 0)):
            pools[candidate.exam] = pool
            patients.add(candidate.patient)

    if study.listed:
        take(len(study.listed), Case.Pool.LISTED, _listed(study, candidates))
        if len(pools) < len(study.listed):
            raise Refusal(
                "The list has several exams of one patient. Allow that, or shorten the list."
            )
    else:
        for found in sorted(hits, key=len):
            wanted = study.positives - len(found & pools.keys())
            take(wanted, Case.Pool.POSITIVE, [c for c in shuffled if c.exam in found])
        # Shuffled again, or the positives that were left over would all come at the end.
        random.Random(f"{study.seed}:rest").shuffle(shuffled)
        take(study.randoms, Case.Pool.RANDOM, shuffled)
    if not pools:
        raise Refusal(f"No case could be drawn from {source_of(study)}.")
    take(study.practice, Case.Pool.PRACTICE, shuffled)
    return pools


def source_of(study: Study) -> str:
    return f"the cohort {study.cohort}" if study.cohort else f"the {study.split} split"


def _in_turns(
    offered: Sequence[Candidate], allocation: str, is_free: Callable[[Candidate], bool]
) -> Iterator[Candidate]:
    """The strata take turns as parties get seats by Sainte-Laguë's method.

    So the shares hold wherever the draw stops, and others fill in for a stratum that runs out.
    """
    strata = defaultdict(list)
    for candidate in offered:
        strata[candidate.stratum].append(candidate)
    # Ties go by the order of the strata's first exams, which is random.
    turns = []
    for place, members in enumerate(strata.values()):
        stride = 1 if allocation == Study.Allocation.EQUAL else 1 / len(members)
        turns.append((stride / 2, place, stride, filter(is_free, members)))
    heapq.heapify(turns)
    while turns:
        due, place, stride, free = heapq.heappop(turns)
        if chosen := next(free, None):
            yield chosen
            heapq.heappush(turns, (due + stride, place, stride, free))


def _listed(study: Study, candidates: Sequence[Candidate]) -> list[Candidate]:
    by_source_id = {candidate.source_id: candidate for candidate in candidates}
    if unknown := [source_id for source_id in study.listed if source_id not in by_source_id]:
        raise Refusal(
            f"{len(unknown)} listed exams are not in {source_of(study)}, or have no frontal "
            f"image. The first is number {study.listed.index(unknown[0]) + 1} in the list."
        )
    return [by_source_id[source_id] for source_id in study.listed]


def reading_order(
    practice: Sequence[int], cases: Sequence[int], repeats: int, seed: str
) -> list[int]:
    """Practice first, then the cases shuffled. Early cases come again late, as hidden repeats."""
    generator = random.Random(seed)
    order = generator.sample(list(cases), len(cases))
    repeats = min(repeats, len(order))
    early = max(repeats, len(order) // 3)
    for case in generator.sample(order[:early], repeats):
        first = max(order.index(case) + 2, len(order) * 2 // 3)
        order.insert(generator.randint(min(first, len(order)), len(order)), case)
    return [*practice, *order]
