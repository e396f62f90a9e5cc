"""Text searches that skip negated mentions, for study pools and for estimating label noise."""

from collections.abc import Collection
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from accounts.audit import audit
from accounts.models import Dataset, User
from common.proportions import Proportion
from corpus.links import SPLITS, load_links, places_in
from corpus.models import Occurrence
from corpus.report_text.sentences import LABELLED_SECTIONS
from curation.labels.label_files import LabelFiles
from curation.language.matching import parse_sentence
from curation.language.patterns import PatternFinder, check_pattern
from curation.language.suggester import CERTAINTY
from curation.language.words import character_spans
from curation.models import Finding, Hit, LabelSet, TextSearch
from curation.suggestions.suggesting import texts_of
from jobs.claims import Claim
from jobs.dispatch import create_job
from jobs.registry import Publish

SEARCH = "search-reports"


@transaction.atomic
def create_search(
    dataset: Dataset, by: User | None, finding: Finding, pattern: str, split: str = ""
) -> TextSearch:
    """With its job, which the caller sends. An empty pattern means the finding's own terms."""
    pattern = pattern.replace("\r\n", "\n").strip() or finding.terms or finding.name
    check_pattern(pattern)
    job = create_job(SEARCH, dataset, by)
    return dataset.searches.create(finding=finding, pattern=pattern, split=split, job=job)


def run_search(claim: Claim) -> Publish:
    search = TextSearch.objects.get(job=claim.job)
    links = load_links(claim.dataset)
    matrix = (
        links.matrix[links.splits == SPLITS.index(search.split)] if search.split else links.matrix
    )
    counts = matrix.sum(axis=0)
    reports = dict(
        zip(links.sentence_ids[counts > 0].tolist(), counts[counts > 0].tolist(), strict=True)
    )
    finder, hits = PatternFinder({"search": search.pattern}), []
    for number, (pk, text) in enumerate(texts_of(list(reports))):
        claim.progress("Searching reports", number / len(reports))
        mentions = finder.mentions(text, parse_sentence(text))
        if spans := [span for m in mentions if m.status in CERTAINTY for span in m.spans]:
            marks = character_spans(text, spans)
            hits.append(Hit(search=search, sentence_id=pk, marks=marks, reports=reports[pk]))

    def publish() -> dict[str, Any]:
        Hit.objects.bulk_create(hits, batch_size=2000)
        return {}

    return publish


@transaction.atomic
def check_hits(
    search: TextSearch, by: User, shown: Collection[int], struck: Collection[int]
) -> None:
    hits = search.hits.filter(pk__in=shown)
    hits.update(is_checked=True, is_struck=False)
    hits.filter(pk__in=struck).update(is_struck=True)
    audit(
        by, search.dataset, "hits checked", search=search.pk, shown=len(shown), struck=len(struck)
    )


def exams_with(hits: QuerySet[Hit]) -> set[int]:
    """The exams whose current report has one of the hits that are not struck out."""
    places = Occurrence.objects.filter(
        sentence__in=hits.filter(is_struck=False).values("sentence"),
        section__in=LABELLED_SECTIONS,
        report__is_current=True,
    )
    return set(places.values_list("report__exam", flat=True))


def label_noise(
    search: TextSearch, label_set: LabelSet, withheld: Collection[str]
) -> tuple[Proportion, Proportion] | None:
    """TextRay's Table 5, over the checked hits: the positive exams that the set includes, and
    of those the ones that it labels positive."""
    keys = [finding["key"] for finding in label_set.findings]
    if search.finding.key not in keys:
        return None
    files = LabelFiles.load(label_set.folder)
    positives = np.fromiter(exams_with(search.hits.filter(is_checked=True)), np.int64)
    rows, _ = places_in(files.exam_ids, positives)
    rows = rows[files.outside(withheld)[rows]]
    included = rows[files.included[rows]]
    labelled = int((files.labels[included, keys.index(search.finding.key)] == 1).sum())
    return Proportion(len(included), len(rows)), Proportion(labelled, len(included))
