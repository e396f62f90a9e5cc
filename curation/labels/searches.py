"""Text searches that skip negated mentions, for study pools and for estimating label noise."""

from collections.abc import Collection

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from accounts.audit import audit
from accounts.models import Dataset, User
from common.bulk import Among
from common.proportions import Proportion
from common.refusal import Refusal
from corpus.links import SPLITS, load_links, places_in
from corpus.models import Occurrence
from corpus.report_text.sentences import LABELLED_SECTIONS
from curation.labels.label_files import LabelFiles
from curation.language.hedges import CERTAINTY
from curation.language.matching import parse_sentence
from curation.language.patterns import PatternFinder, check_pattern
from curation.language.words import character_spans
from curation.models import Finding, Hit, LabelSet, TextSearch
from curation.ontology.findings import terms_of
from curation.sentence_states import lock_tagging, still_stored
from curation.suggestions.suggesting import texts_of
from curation.visibility import Visible
from jobs.claims import Claim
from jobs.dispatch import cancel, create_job, send
from jobs.models import Job
from jobs.registry import Publish
from jobs.results import JobResult

SEARCH = "search-reports"


@transaction.atomic
def create_search(
    dataset: Dataset, by: User | None, finding: Finding, pattern: str, split: str = ""
) -> TextSearch:
    """With its job, which the caller sends. An empty pattern means the finding's own terms."""
    pattern = _cleaned(pattern, finding)
    job = create_job(SEARCH, dataset, by)
    return dataset.searches.create(finding=finding, pattern=pattern, split=split, job=job)


@transaction.atomic
def search_again(search: TextSearch, by: User | None, pattern: str | None = None) -> None:
    """Give it a new job, which the caller sends. Hits that are found again keep their checks."""
    if pattern is not None:
        search.pattern = _cleaned(pattern, search.finding)
    if active := Job.objects.select_for_update().filter(pk=search.job_id, state__in=Job.ACTIVE):
        cancel(active[0], by)
    search.job = create_job(SEARCH, search.dataset, by)
    search.save(update_fields=["pattern", "job"])


@transaction.atomic
def request_search(dataset: Dataset, by: User, finding: Finding, pattern: str) -> TextSearch:
    """Of every split. Asking for the same again brings that search up to date."""
    lock_tagging(dataset)
    same = dataset.searches.filter(finding=finding, pattern=_cleaned(pattern, finding), split="")
    search = same.last()
    if search is None:
        search = create_search(dataset, by, finding, pattern)
    elif not search.job.is_active:
        search_again(search, by)
    send(search.job)
    return search


def _cleaned(pattern: str, finding: Finding) -> str:
    pattern = pattern.replace("\r\n", "\n").strip() or terms_of(finding) or finding.name
    check_pattern(pattern)
    return pattern


def run_search(claim: Claim) -> Publish:
    search = TextSearch.objects.filter(job=claim.job).first()
    if search is None:
        raise Refusal("This search has been run again or deleted since.")
    links = load_links(claim.dataset)
    matrix = links.matrix
    if search.split in SPLITS:
        matrix = matrix[links.splits == SPLITS.index(search.split)]
    counts = matrix.sum(axis=0)
    reports = dict(
        zip(links.sentence_ids[counts > 0].tolist(), counts[counts > 0].tolist(), strict=True)
    )
    finder = PatternFinder({"search": search.pattern})
    hits = {}
    for number, (pk, text) in enumerate(texts_of(list(reports))):
        claim.progress("Searching reports", number / len(reports))
        mentions = finder.mentions(text, parse_sentence(text))
        if spans := [span for m in mentions if m.status in CERTAINTY for span in m.spans]:
            marks = character_spans(text, spans)
            hits[pk] = Hit(search=search, sentence_id=pk, marks=marks, reports=reports[pk])

    def publish() -> JobResult:
        _store_hits(search, [hits[pk] for pk in sorted(still_stored(hits))])
        return JobResult()

    return publish


def _store_hits(search: TextSearch, hits: list[Hit]) -> None:
    ids = dict(search.hits.values_list("sentence", "pk"))
    for hit in hits:
        # Pages show ids. Gaps in running numbers would tell a reader how many hits are withheld.
        hit.pk = ids.pop(hit.sentence_id, search.pk * 2**32 + hit.sentence_id)
    search.hits.filter(Among("pk", ids.values())).delete()
    Hit.objects.bulk_create(
        hits,
        batch_size=2000,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["marks", "reports"],
    )


@transaction.atomic
def check_hits(
    search: TextSearch,
    by: User,
    shown: Collection[int],
    struck: Collection[int],
    seen_struck: Collection[int] | None = None,
) -> int:
    """Store only what the user changed. Returns how many hits stay as a colleague has left them.

    `seen_struck` are those that were shown as struck out. Without it, the user can restore only
    hits that no colleague struck out.
    """
    chosen = Visible(by, search.dataset).hits(search).filter(pk__in=shown)
    hits = list(chosen.order_by("pk").select_for_update(of=["self"]))
    left_alone = 0
    for hit in hits:
        hit.is_checked = True
        is_ticked = hit.pk in struck
        if is_ticked == hit.is_struck:
            continue
        if seen_struck is None:
            is_own_change = is_ticked or hit.struck_by_id in (None, by.pk)
        else:
            is_own_change = is_ticked != (hit.pk in seen_struck)
        if is_own_change:
            hit.is_struck = is_ticked
            hit.struck_by = by if is_ticked else None
        else:
            left_alone += 1
    Hit.objects.bulk_update(hits, ["is_checked", "is_struck", "struck_by"], batch_size=500)
    audit(
        by, search.dataset, "hits checked", search=search.pk, shown=len(shown), struck=len(struck)
    )
    return left_alone


def exams_with(hits: QuerySet[Hit]) -> set[int]:
    """The exams whose current report has one of the hits that are not struck out."""
    places = Occurrence.objects.filter(
        sentence__in=hits.filter(is_struck=False).values("sentence"),
        section__in=LABELLED_SECTIONS,
        report__is_current=True,
    )
    return set(places.values_list("report__exam", flat=True))


def label_noise(
    search: TextSearch, label_set: LabelSet, visible: Visible
) -> tuple[Proportion, Proportion] | None:
    """TextRay's Table 5, over the checked hits: the positive exams that the set includes, and
    of those the ones that it labels positive."""
    keys = [finding["key"] for finding in label_set.findings]
    if search.finding.key not in keys:
        return None
    files = LabelFiles.load(label_set.folder)
    positives = np.fromiter(exams_with(visible.hits(search).filter(is_checked=True)), np.int64)
    rows, _ = places_in(files.exam_ids, positives)
    rows = rows[files.outside(visible.withheld)[rows]]
    included = rows[files.included[rows]]
    labelled = int((files.labels[included, keys.index(search.finding.key)] == 1).sum())
    return Proportion(len(included), len(rows)), Proportion(labelled, len(included))
