"""The job that brings suggestions, rule matches and the queue up to date."""

from typing import Any

from django.utils import timezone

from accounts.models import Dataset, User
from common.batches import batches
from common.bulk import update_planner_statistics
from corpus.links import load_links
from curation.learning import learn_from_tags
from curation.models import Rule, Tagging
from curation.ontology import Ontology
from curation.ranking import rank_queue, rule_impacts
from curation.rule_proposals import propose_first_rules
from curation.search_indexes import index_sentences
from curation.standings import COPIED, copied_fields, tagging_of, update_standings
from curation.suggesting import BATCH_SIZE, read_what_is_stale
from curation.verdicts import Verdict, find_verdicts
from jobs.claims import Claim
from jobs.dispatch import send_once
from jobs.models import Job
from jobs.registry import Publish

REFRESH = "refresh-queue"
TAGS_BETWEEN_REFRESHES = 25
# A refresh of millions of reports takes a minute, and must not keep a core from the taggers.
QUICK_SECONDS, REST_FACTOR, LONGEST_REST_SECONDS = 10, 4, 600


def request_refresh(dataset: Dataset, by: User | None) -> Job:
    return send_once(REFRESH, dataset, by)


def active_refresh(dataset: Dataset) -> Job | None:
    return dataset.jobs.filter(kind=REFRESH, state__in=Job.ACTIVE).last()


def refresh_if_due(dataset: Dataset, new_tags: int = TAGS_BETWEEN_REFRESHES) -> None:
    last = dataset.jobs.filter(kind=REFRESH).first()
    if last and (last.is_active or _is_resting(last)):
        return
    if dataset.tags.count() - tagging_of(dataset).tags_seen >= new_tags:
        request_refresh(dataset, None)


def _is_resting(job: Job) -> bool:
    if not job.finished_at or not job.seconds or job.seconds < QUICK_SECONDS:
        return False
    rested = (timezone.now() - job.finished_at).total_seconds()
    return rested < min(REST_FACTOR * job.seconds, LONGEST_REST_SECONDS)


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
    learn_from_tags(claim, verdicts)
    read_what_is_stale(claim, ontology, links.sentence_ids)  # for rules learned just now
    claim.progress("Ranking the queue")
    coverage = rank_queue(claim, ontology, links, verdicts)
    rules = rule_impacts(dataset, links, verdicts)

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
    decided = claim.dataset.standings.exclude(source="").values_list("pk", *COPIED)
    outdated = set(verdicts)
    for pk, *copy in decided.iterator(20_000):
        is_right = tuple(copy) == copied_fields(pk, verdicts.get(pk), overlap)
        (outdated.discard if is_right else outdated.add)(pk)
    for batch in batches(sorted(outdated), BATCH_SIZE):
        with claim.writing():
            update_standings(claim.dataset, ontology, batch)
