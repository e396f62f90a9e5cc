"""The job that brings suggestions, rule matches and the queue up to date."""

from more_itertools import chunked

from accounts.models import Dataset
from common.bulk import update_planner_statistics
from corpus.inventory import inventory_of
from corpus.links import SPLITS, Links, load_links
from curation.figures import SplitCounter, report_stamps
from curation.models import Rule, Source, Tagging
from curation.ontology.findings import Ontology
from curation.refresh_requests import REFRESH
from curation.rules.impact import MEASURED_FIELDS, measure_rules
from curation.rules.proposals import propose_first_rules
from curation.sentence_states import lock_tagging, save_report_stamps, tagging_of
from curation.suggestions.learning import learn_from_tags
from curation.suggestions.suggesting import BATCH_SIZE, read_what_is_stale
from curation.tagging.ranking import rank_queue
from curation.tagging.search_indexes import index_sentences
from curation.tagging.verdict_copies import COPIED, copied_fields, update_verdict_copies
from curation.tagging.verdicts import Verdict, find_verdicts
from jobs.claims import Claim
from jobs.models import Job
from jobs.registry import Publish
from jobs.results import JobResult


class Refreshed(JobResult):
    sentences: int
    undecided: int


def refresh_queue(claim: Claim) -> Publish:
    dataset = claim.dataset
    claim.progress("Counting sentences")
    tags = dataset.tags.count()
    ontology = Ontology(dataset)
    revision = inventory_of(dataset).revision
    links = load_links(dataset)
    counter = SplitCounter(links)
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
    learn_from_tags(claim, by_people, verdicts, _withheld_from_anyone(dataset, links, counter))
    read_what_is_stale(claim, ontology, links.sentence_ids)  # for rules learned just now
    claim.progress("Ranking the queue")
    coverage, without = rank_queue(claim, ontology, links, counter, verdicts)
    tagged = {pk for pk, verdict in verdicts.items() if verdict.source != Source.RULE}
    rules = measure_rules(dataset, links, counter, tagged)
    stamps = report_stamps(links)

    def publish() -> Refreshed:
        lock_tagging(dataset)
        # A refresh that started later knows more, so its figures stay.
        later = dataset.jobs.filter(kind=REFRESH, state=Job.State.DONE)
        if not later.filter(started_at__gt=claim.job.started_at).exists():
            Tagging.objects.filter(pk=dataset.pk).update(
                coverage=coverage.model_dump(),
                coverage_without={key: each.model_dump() for key, each in without.items()},
                tags_seen=tags,
                read_with=ontology.lexicon_version,
            )
            Rule.objects.bulk_update(rules, MEASURED_FIELDS)
        save_report_stamps(dataset, revision, stamps)
        return Refreshed(sentences=coverage.sentences, undecided=coverage.undecided)

    return publish


def _withheld_from_anyone(dataset: Dataset, links: Links, counter: SplitCounter) -> set[int]:
    """While a study is open, the sentences that some reader of it may not see."""
    withheld = set(dataset.embargoes.values_list("split", flat=True))
    if not withheld:
        return set()
    open_to_all = counter.reports[[split not in withheld for split in SPLITS]].any(axis=0)
    every = set(dataset.sentence_states.values_list("pk", flat=True))
    return every.difference(links.sentence_ids[open_to_all].tolist())


def _mend_outdated_copies(claim: Claim, ontology: Ontology, verdicts: dict[int, Verdict]) -> None:
    overlap = tagging_of(claim.dataset).overlap_percent
    decided = claim.dataset.sentence_states.exclude(source="").values_list("pk", *COPIED)
    outdated = set(verdicts)
    for pk, *copy in decided.iterator(20_000):
        if tuple(copy) == copied_fields(pk, verdicts.get(pk), overlap):
            outdated.discard(pk)
        else:
            outdated.add(pk)
    for batch in chunked(sorted(outdated), BATCH_SIZE):
        with claim.writing():
            update_verdict_copies(claim.dataset, ontology, batch)
