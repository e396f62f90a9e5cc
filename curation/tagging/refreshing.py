"""The job that brings suggestions, rule matches and the queue up to date."""

from typing import Any

from more_itertools import chunked

from common.bulk import update_planner_statistics
from corpus.links import load_links
from curation.models import Rule, Source, Tagging
from curation.ontology.findings import Ontology
from curation.refresh_requests import (
    REFRESH,
)
from curation.rules.impact import rule_impacts
from curation.rules.proposals import propose_first_rules
from curation.sentence_states import tagging_of
from curation.suggestions.learning import learn_from_tags
from curation.suggestions.suggesting import BATCH_SIZE, read_what_is_stale
from curation.tagging.ranking import rank_queue
from curation.tagging.search_indexes import index_sentences
from curation.tagging.verdict_copies import COPIED, copied_fields, update_verdict_copies
from curation.tagging.verdicts import Verdict, find_verdicts
from jobs.claims import Claim
from jobs.models import Job
from jobs.registry import Publish


def refresh_queue(claim: Claim) -> Publish:
    dataset = claim.dataset
    claim.progress("Counting sentences")
    tags, ontology, links = dataset.tags.count(), Ontology(dataset), load_links(dataset)
    propose_first_rules(dataset, ontology)
    read_what_is_stale(claim, ontology, links.sentence_ids)
    index_sentences(len(links.sentence_ids))
    update_planner_statistics()
    verdicts = find_verdicts(dataset, ontology)
    _mend_outdated_copies(claim, ontology, verdicts)
    by_people = {
        pk: verdict.decision
        for pk, verdict in verdicts.items()
        if verdict.decision and verdict.source in (Source.TAGS, Source.ADJUDICATION)
    }
    learn_from_tags(claim, by_people, verdicts)
    read_what_is_stale(claim, ontology, links.sentence_ids)  # for rules learned just now
    claim.progress("Ranking the queue")
    coverage = rank_queue(claim, ontology, links, verdicts)
    tagged = {pk for pk, verdict in verdicts.items() if verdict.source != Source.RULE}
    rules = rule_impacts(dataset, links, tagged)

    def publish() -> dict[str, Any]:
        # A refresh that started later knows more, so its figures stay.
        later = dataset.jobs.filter(kind=REFRESH, state=Job.State.DONE)
        if not later.filter(started_at__gt=claim.job.started_at).exists():
            Tagging.objects.filter(pk=dataset.pk).update(coverage=coverage, tags_seen=tags)
            Rule.objects.bulk_update(rules, ["impact"])
        return {"sentences": coverage["sentences"], "undecided": coverage["undecided"]}

    return publish


def _mend_outdated_copies(claim: Claim, ontology: Ontology, verdicts: dict[int, Verdict]) -> None:
    overlap = tagging_of(claim.dataset).overlap_percent
    decided = claim.dataset.sentence_states.exclude(source="").values_list("pk", *COPIED)
    outdated = set(verdicts)
    for pk, *copy in decided.iterator(20_000):
        is_right = tuple(copy) == copied_fields(pk, verdicts.get(pk), overlap)
        (outdated.discard if is_right else outdated.add)(pk)
    for batch in chunked(sorted(outdated), BATCH_SIZE):
        with claim.writing():
            update_verdict_copies(claim.dataset, ontology, batch)
