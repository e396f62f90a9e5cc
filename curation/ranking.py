"""The stored queue order, the coverage curve, and what each rule would change."""

from collections import defaultdict
from typing import Any

import numpy as np
from django.db.models import Q
from scipy import sparse

from accounts.models import Dataset
from common.batches import batches
from common.bulk import integer_columns
from corpus.links import Ids, Links, places_in
from curation import coverage
from curation.language.decisions import Kind
from curation.matrices import VerdictArrays, verdict_arrays
from curation.models import Rule, Source, Standing
from curation.ontology import Ontology
from curation.standings import save_standings
from curation.suggesting import BATCH_SIZE
from curation.verdicts import Verdict, find_verdicts, rules_decide, sentences_by_matches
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
    stored = integer_columns(claim.dataset.standings.values_list("pk", "reports", "rank"))
    stored = stored[:, np.argsort(stored[0])]
    wanted = np.zeros_like(stored)  # for a sentence that no current report has
    places, found = places_in(sentence_ids, stored[0])
    wanted[0], wanted[1:, found] = stored[0], counts_and_ranks[:, places]
    for batch in batches(wanted.T[(wanted != stored).any(axis=0)].tolist(), BATCH_SIZE):
        standings = [
            Standing(sentence_id=pk, dataset_id=claim.dataset.pk, reports=reports, rank=rank)
            for pk, reports, rank in batch
        ]
        with claim.writing():
            save_standings(standings, ["reports", "rank"])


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


def rule_impacts(dataset: Dataset, links: Links, verdicts: dict[int, Verdict]) -> list[Rule]:
    """Each rule with its `impact`: what it changes, or would, beside the other approved ones."""
    rules = list(dataset.rules.exclude(state=Rule.State.REVOKED).exclude(matched_with=""))
    decisions = {rule.pk: rule.decision for rule in rules}
    approved = {rule.pk for rule in rules if rule.state == Rule.State.APPROVED}
    changes: dict[int, list[int]] = defaultdict(list)
    matched: dict[int, int] = defaultdict(int)
    for matches, alike in sentences_by_matches(decisions, Q()):
        open_ones = [pk for pk in alike if pk not in verdicts or verdicts[pk].source == Source.RULE]
        for match in matches:
            matched[match.rule] += len(alike)
            others = [m for m in matches if m.rule in approved and m is not match]
            with_it, without = (
                rules_decide([*others, match], decisions),
                rules_decide(others, decisions),
            )
            if with_it and (without is None or with_it[1].findings != without[1].findings):
                changes[match.rule] += open_ones

    by_sentence = links.matrix.tocsc()
    for rule in rules:
        places, _ = places_in(links.sentence_ids, np.array(changes[rule.pk], np.int64))
        exams = len(np.unique(by_sentence[:, places].indices))
        rule.impact = {"matches": matched[rule.pk], "sentences": len(places), "exams": exams}
    return rules
