"""The stored queue order, each sentence's report counts, and the coverage figures.

`coverage.covering_order` decides the order, and `queue` offers sentences in it.
"""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from django.conf import settings
from more_itertools import chunked
from numpy.typing import NDArray
from scipy import sparse

from accounts.models import Dataset
from common.bulk import integer_columns
from corpus.links import Ids, Links, places_in
from curation.figures import Coverage, SplitCounter, choices_of_splits, key_of
from curation.language.decisions import Kind
from curation.models import REPORTS_IN, SentenceState, Source
from curation.ontology.findings import Ontology
from curation.sentence_states import save_remaining_states
from curation.suggestions.stored import disagreement_lift
from curation.suggestions.suggesting import BATCH_SIZE
from curation.tagging import coverage
from curation.tagging.verdict_arrays import VerdictArrays, verdict_arrays
from curation.tagging.verdicts import Verdict, find_verdicts
from jobs.claims import Claim
from ml.files import replacing

GOAL = 0.9
# Nobody gets this far between two refreshes, so the rest share one rank and need no rewriting.
RANKED = 20_000
STORED_FIELDS = ("reports", *REPORTS_IN.values(), "rank")


def rank_queue(
    claim: Claim,
    ontology: Ontology,
    links: Links,
    counter: SplitCounter,
    verdicts: dict[int, Verdict],
) -> tuple[Coverage, dict[str, Coverage]]:
    """Store each sentence's counts and rank.

    Returns the coverage of the whole dataset, and that without each choice of splits.
    """
    keys = [finding.key for finding in ontology.live]
    arrays = verdict_arrays(verdicts, links.sentence_ids, keys)
    with_suggestions = find_verdicts(claim.dataset, ontology, trust_suggestions=True)
    suggested = verdict_arrays(with_suggestions, links.sentence_ids, keys).says > 0
    has_sentences = np.diff(links.matrix.indptr) > 0
    is_ambiguous = links.matrix @ arrays.of_kind(Kind.AMBIGUOUS) > 0
    is_coverable = has_sentences & ~is_ambiguous
    is_covered = is_coverable & (links.matrix @ arrays.of_kind("") == 0)
    coverable = links.matrix[is_coverable]

    lift = coverage.rarity_lift(links.matrix, sparse.csr_array(suggested.astype(np.int32)))
    lift *= disagreement_lift(claim.dataset, links.sentence_ids)
    _store_lift(claim.dataset, links.sentence_ids, lift)
    order = coverage.covering_order(coverable, arrays.of_kind(""), lift)
    reports = counter.reports.sum(axis=0)
    ranks = np.zeros(len(reports), np.int64)
    ranks[order] = np.minimum(np.arange(1, len(order) + 1), RANKED)
    _store(claim, links.sentence_ids, np.vstack([reports, counter.reports, ranks]))

    is_tagged = arrays.from_sources(Source.TAGS, Source.ADJUDICATION)
    is_ruled = arrays.from_sources(Source.RULE)

    def count(withheld: Collection[str]) -> Coverage:
        return Coverage(
            reports=counter.exams(has_sentences, withheld),
            covered=counter.exams(is_covered, withheld),
            ambiguous=counter.exams(is_ambiguous, withheld),
            sentences=counter.sentences(reports > 0, withheld),
            tagged=counter.sentences(is_tagged, withheld),
            ruled=counter.sentences(is_ruled, withheld),
            undecided=counter.sentences(arrays.of_kind(""), withheld),
        )

    whole = count(withheld=())
    _add_forecast(whole, coverable, arrays, order, reports)
    return whole, {key_of(withheld): count(withheld) for withheld in choices_of_splits()}


def stored_lift(dataset: Dataset, sentence_ids: Ids) -> NDArray[np.floating] | None:
    """As the last refresh worked it out, if that was for these sentences."""
    try:
        with np.load(_lift_file(dataset)) as file:
            return file["lift"] if np.array_equal(file["sentence_ids"], sentence_ids) else None
    except FileNotFoundError:
        return None


def _store_lift(dataset: Dataset, sentence_ids: Ids, lift: NDArray[np.floating]) -> None:
    with replacing(_lift_file(dataset)) as draft:
        np.savez(draft, allow_pickle=False, sentence_ids=sentence_ids, lift=lift)


def _lift_file(dataset: Dataset) -> Path:
    return settings.READROOM_HOME / "cache" / "queue" / f"{dataset.pk}.npz"


def _store(claim: Claim, sentence_ids: Ids, values: Ids) -> None:
    """`values` has a row for each of `STORED_FIELDS`. Only what has changed is written."""
    stored = integer_columns(claim.dataset.sentence_states.values_list("pk", *STORED_FIELDS))
    stored = stored[:, np.argsort(stored[0])]
    wanted = np.zeros_like(stored)  # for a sentence that no current report has
    places, found = places_in(sentence_ids, stored[0])
    wanted[0] = stored[0]
    wanted[1:, found] = values[:, places]
    for batch in chunked(wanted.T[(wanted != stored).any(axis=0)].tolist(), BATCH_SIZE):
        states = []
        for pk, *own in batch:
            fields = dict(zip(STORED_FIELDS, own, strict=True))
            states.append(SentenceState(sentence_id=pk, dataset_id=claim.dataset.pk, **fields))
        with claim.writing():
            save_remaining_states(states, STORED_FIELDS)


def _add_forecast(
    figures: Coverage,
    coverable: sparse.csr_array,
    arrays: VerdictArrays,
    order: coverage.Places,
    reports: coverage.Places,
) -> None:
    tagged = np.flatnonzero(arrays.from_sources(Source.TAGS, Source.ADJUDICATION))
    tagged = tagged[np.argsort(arrays.decided_by[tagged])]
    by_frequency = order[np.lexsort((order, -reports[order]))]
    steps = coverage.steps_to_cover(coverable, np.concatenate([tagged, order]))
    frequency_steps = coverage.steps_to_cover(coverable, np.concatenate([tagged, by_frequency]))
    done = len(tagged)
    last = done + len(order)
    goal = int(np.ceil(GOAL * figures.reports))
    if 0 < goal <= len(steps):
        figures.to_goal = max(int(steps[goal - 1]) - done, 0)
    figures.so_far = coverage.curve(steps, 0, done)
    figures.ahead = coverage.curve(steps, done, last)
    figures.by_frequency = coverage.curve(frequency_steps, done, last)
