"""The stored queue order, and the coverage curve."""

from typing import Any

import numpy as np
from more_itertools import chunked
from scipy import sparse

from common.bulk import integer_columns
from corpus.links import Ids, Links, places_in
from curation.language.decisions import Kind
from curation.models import SentenceState, Source
from curation.ontology.findings import Ontology
from curation.sentence_states import save_states
from curation.suggestions.suggesting import BATCH_SIZE
from curation.tagging import coverage
from curation.tagging.verdict_arrays import VerdictArrays, verdict_arrays
from curation.tagging.verdicts import Verdict, find_verdicts
from jobs.claims import Claim

GOAL = 0.9
# Nobody gets this far between two refreshes, so the rest share one rank and need no rewriting.
RANKED = 20_000


def rank_queue(
    claim: Claim, ontology: Ontology, links: Links, verdicts: dict[int, Verdict]
) -> dict[str, Any]:
    """Store each sentence's count and rank. Returns the coverage figures."""
    keys = [finding.key for finding in ontology.live]
    arrays = verdict_arrays(verdicts, links.sentence_ids, keys)
    with_suggestions = find_verdicts(claim.dataset, ontology, trust_suggestions=True)
    suggested = verdict_arrays(with_suggestions, links.sentence_ids, keys).says > 0
    has_sentences = np.diff(links.matrix.indptr) > 0
    coverable = links.matrix[has_sentences & (links.matrix @ arrays.of_kind(Kind.AMBIGUOUS) == 0)]

    lift = coverage.rarity_lift(links.matrix, sparse.csr_array(suggested.astype(np.int32)))
    order = coverage.covering_order(coverable, arrays.of_kind(""), lift)
    reports = links.matrix.sum(axis=0)
    ranks = np.zeros(len(reports), np.int64)
    ranks[order] = np.minimum(np.arange(1, len(order) + 1), RANKED)
    _store(claim, links.sentence_ids, np.stack([reports, ranks]))
    return _coverage_figures(coverable, arrays, order, reports, int(has_sentences.sum()))


def _store(claim: Claim, sentence_ids: Ids, counts_and_ranks: Ids) -> None:
    stored = integer_columns(claim.dataset.sentence_states.values_list("pk", "reports", "rank"))
    stored = stored[:, np.argsort(stored[0])]
    wanted = np.zeros_like(stored)  # for a sentence that no current report has
    places, found = places_in(sentence_ids, stored[0])
    wanted[0], wanted[1:, found] = stored[0], counts_and_ranks[:, places]
    for batch in chunked(wanted.T[(wanted != stored).any(axis=0)].tolist(), BATCH_SIZE):
        states = [
            SentenceState(sentence_id=pk, dataset_id=claim.dataset.pk, reports=reports, rank=rank)
            for pk, reports, rank in batch
        ]
        with claim.writing():
            save_states(states, ["reports", "rank"])


def _coverage_figures(
    coverable: sparse.csr_array,
    arrays: VerdictArrays,
    order: coverage.Places,
    reports: coverage.Places,
    total: int,
) -> dict[str, Any]:
    tagged = np.flatnonzero(arrays.from_sources(Source.TAGS, Source.ADJUDICATION))
    tagged = tagged[np.argsort(arrays.decided_by[tagged])]
    by_frequency = order[np.lexsort((order, -reports[order]))]
    steps, frequency_steps = (
        coverage.steps_to_cover(coverable, np.concatenate([tagged, ahead]))
        for ahead in (order, by_frequency)
    )
    done, last, goal = len(tagged), len(tagged) + len(order), int(np.ceil(GOAL * total))
    return {
        "reports": total,
        "covered": int((steps <= done).sum()),
        "ambiguous": total - len(steps),
        "sentences": len(reports),
        "tagged": done,
        "ruled": int(arrays.from_sources(Source.RULE).sum()),
        "undecided": len(order),
        "to_goal": max(int(steps[goal - 1]) - done, 0) if 0 < goal <= len(steps) else None,
        "so_far": coverage.curve(steps, 0, done),
        "ahead": coverage.curve(steps, done, last),
        "by_frequency": coverage.curve(frequency_steps, done, last),
    }
