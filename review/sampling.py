"""Drawing an evaluation set, and each reader's order of it."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from common.refusal import Refusal
from review.models import Case, Study

MAX_CASES = 5000


class Candidate(NamedTuple):
    exam: int
    patient: int
    source_id: str


def draw_pools(
    study: Study, candidates: Sequence[Candidate], hits: Sequence[set[int]]
) -> dict[int, str]:
    """Each drawn exam's pool. `hits` holds, for each question, the exams that its search found."""
    shuffled = sorted(candidates, key=lambda candidate: candidate.source_id)
    random.Random(study.seed).shuffle(shuffled)
    pools: dict[int, str] = {}
    patients: set[int] = set()

    def take(wanted: int, pool: str, offered: Sequence[Candidate]) -> None:
        for candidate in offered:
            seen = study.one_per_patient and candidate.patient in patients
            if wanted > 0 and candidate.exam not in pools and not seen:
                pools[candidate.exam] = pool
                patients.add(candidate.patient)
                wanted -= 1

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
        raise Refusal(f"No case could be drawn from the {study.split} split.")
    take(study.practice, Case.Pool.PRACTICE, shuffled)
    return pools


def _listed(study: Study, candidates: Sequence[Candidate]) -> list[Candidate]:
    by_source_id = {candidate.source_id: candidate for candidate in candidates}
    if unknown := [source_id for source_id in study.listed if source_id not in by_source_id]:
        raise Refusal(
            f"{len(unknown)} listed exams are not in the {study.split} split, or have no frontal "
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
