"""A quick job that brings the head of a large queue up to date after tags and rule decisions.

A whole refresh also learns from tags and measures every rule, which takes a minute at millions of
reports. This job starts from the verdicts that are already copied to each sentence's row.
"""

from collections import defaultdict

import numpy as np
from django.db.models import Q, QuerySet
from more_itertools import chunked

from accounts.models import Dataset
from common.bulk import Among, integer_columns
from corpus.links import Ids, Links, load_links, places_in
from curation.language.decisions import Kind
from curation.models import Rule, RuleMatch, SentenceState, Source
from curation.ontology.findings import Ontology
from curation.refresh_requests import REFRESH, RERANK, Reranked
from curation.rules.deciding import rules_decide, sentences_by_matches
from curation.sentence_states import save_remaining_states
from curation.tagging import coverage
from curation.tagging.ranking import stored_lift
from jobs.claims import Claim
from jobs.models import Job
from jobs.registry import Publish

HEAD = 1000  # far more than a team tags between two runs of this job
ROWS_AT_ONCE = 10_000


def rerank_queue(claim: Claim) -> Publish:
    dataset = claim.dataset
    result = Reranked(tags_seen=dataset.tags.count())
    claim.progress("Applying rules")
    if changed := list(_decided_since_last_time(dataset)):
        _apply_rules(claim, changed)
    claim.progress("Ranking the queue")
    links = load_links(dataset)
    lift = stored_lift(dataset, links.sentence_ids)
    if lift is None:
        return lambda: result  # The reports have changed, and only a refresh can count them.
    states = dataset.sentence_states.values_list("pk")
    undecided = _columns_of(
        links, states.filter(Q(wants_tag=True) | Q(source=Source.DISPUTE), kind="")
    )
    ambiguous = _columns_of(links, states.filter(kind=Kind.AMBIGUOUS))
    coverable = links.matrix
    if ambiguous.any():
        coverable = links.matrix[links.matrix @ ambiguous == 0]
    head = links.sentence_ids[coverage.covering_order(coverable, undecided, lift, HEAD)]
    _store_head(claim, head)
    return lambda: result


def _decided_since_last_time(dataset: Dataset) -> QuerySet[Rule]:
    done = dataset.jobs.filter(kind__in=[REFRESH, RERANK], state=Job.State.DONE)
    decided = dataset.rules.exclude(decided_at=None)
    if last := done.order_by("-started_at").first():
        return decided.filter(decided_at__gte=last.created_at)
    return decided


def _apply_rules(claim: Claim, changed: list[Rule]) -> None:
    """Copy what the rules now say of the sentences that the changed ones match."""
    dataset = claim.dataset
    ontology = Ontology(dataset)
    approved = {rule.pk: rule.decision for rule in dataset.rules.filter(state=Rule.State.APPROVED)}
    matched = RuleMatch.objects.filter(rule__in=changed).values("sentence")
    chosen = Q(sentence__in=matched)
    ruled = dataset.sentence_states.filter(chosen, source=Source.RULE).values_list("pk")
    no_longer_decided = set(integer_columns(ruled)[0].tolist())
    by_decision: dict[tuple[str, tuple[tuple[str, str], ...]], list[int]] = defaultdict(list)
    for matches, alike in sentences_by_matches(approved, chosen):
        if decided := rules_decide(matches, approved):
            kind, findings = ontology.resolve(decided[1])
            by_decision[kind, tuple(sorted(findings.items()))] += alike
            no_longer_decided.difference_update(alike)
    for (kind, pairs), sentences in by_decision.items():
        _copy(
            claim, sentences, source=Source.RULE, kind=kind, findings=dict(pairs), wants_tag=False
        )
    _copy(claim, sorted(no_longer_decided), source="", kind="", findings={}, wants_tag=True)


def _copy(claim: Claim, sentences: list[int], **verdict: object) -> None:
    for batch in chunked(sentences, ROWS_AT_ONCE):
        # A tag beats every rule, also one that is saved while this runs.
        untagged = SentenceState.objects.filter(Among("pk", batch), source__in=["", Source.RULE])
        with claim.writing():
            free = untagged.exclude(**verdict).select_for_update(skip_locked=True).values("pk")
            SentenceState.objects.filter(pk__in=free).update(**verdict)


def _columns_of(links: Links, states: QuerySet[SentenceState, tuple[int]]) -> coverage.Mask:
    places, _ = places_in(links.sentence_ids, integer_columns(states)[0])
    chosen = np.zeros(len(links.sentence_ids), bool)
    chosen[places] = True
    return chosen


def _store_head(claim: Claim, head: Ids) -> None:
    """What falls out of the head goes right behind it. The rest keeps its order."""
    wanted = claim.dataset.sentence_states.filter(wants_tag=True, rank__lte=HEAD).exclude(reports=0)
    stored = dict(wanted.values_list("pk", "rank"))
    ranks = dict.fromkeys(stored, HEAD + 1)
    ranks.update(zip(head.tolist(), range(1, len(head) + 1), strict=True))
    states = [
        SentenceState(sentence_id=pk, dataset_id=claim.dataset.pk, rank=rank)
        for pk, rank in sorted(ranks.items())
        if rank != stored.get(pk)
    ]
    with claim.writing():
        save_remaining_states(states, ["rank"])
