"""Splitting stored reports again, after the splitter has changed.

A report that now falls into other sentences gets a new row. The old one stays with its sentences,
since label sets trace their labels through it. Tags belong to sentences, so they need no moving.
"""

from collections import defaultdict

from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Dataset
from common.bulk import Among
from corpus.inventory import begin_change, current_reports, recount, stored_counts
from corpus.models import Occurrence, Report, Sentence
from corpus.report_rows import WantedReport, add_reports
from corpus.report_text.sentences import SPLITTER_VERSION, Span, split_report
from corpus.report_versions import Version
from corpus.sentence_rows import sentence_digest
from jobs.claims import Claim
from jobs.registry import Publish
from jobs.results import JobResult

BATCH_SIZE = 1000


class SplitResult(JobResult):
    reports: int  # that the job's last attempt went through
    changed: int
    tagged_sentences_lost: int


def reports_to_split_again(dataset: Dataset) -> int:
    by_splitter = stored_counts(dataset).reports_by_splitter
    return sum(count for splitter, count in by_splitter.items() if splitter < SPLITTER_VERSION)


def lost_sentences(dataset: Dataset) -> QuerySet[Sentence]:
    """Those that someone has tagged, and that no current report has."""
    current = Occurrence.objects.filter(sentence=OuterRef("pk"), report__is_current=True)
    tagged = dataset.sentences.filter(pk__in=dataset.tags.values("sentence"))
    return tagged.filter(~Exists(current)).order_by("pk")


def split_reports_again(claim: Claim) -> Publish:
    dataset = claim.dataset
    due = current_reports(dataset).filter(splitter_version__lt=SPLITTER_VERSION)
    due_ids = sorted(due.values_list("pk", flat=True))
    changed = 0
    try:
        for start in range(0, len(due_ids), BATCH_SIZE):
            claim.progress("Splitting reports", start / len(due_ids))
            batch = Report.objects.filter(Among("pk", due_ids[start : start + BATCH_SIZE]))
            spans = {pk: split_report(text) for pk, text in batch.values_list("pk", "text")}
            with claim.writing():
                changed += _store(dataset, spans)
    finally:
        recount(dataset)
    lost = lost_sentences(dataset).count()
    return lambda: SplitResult(reports=len(due_ids), changed=changed, tagged_sentences_lost=lost)


def _store(dataset: Dataset, spans: dict[int, list[Span]]) -> int:
    """`spans` is by report. Returns how many differ from what was stored."""
    begin_change(dataset)
    stored = defaultdict(set)
    places = Occurrence.objects.filter(Among("report", spans))
    for pk, *place in places.values_list("report", "section", "start", "end", "sentence__digest"):
        stored[pk].add(tuple(place))

    same, replaced, replacements = [], [], []
    # An import may have replaced some of them meanwhile.
    due = Report.objects.filter(is_current=True, splitter_version__lt=SPLITTER_VERSION)
    for report in due.filter(Among("pk", spans)).order_by("pk"):
        own = spans[report.pk]
        if stored[report.pk] == {(*place, sentence_digest(words)) for *place, words in own}:
            same.append(report.pk)
        else:
            version = Version(report.text, report.status, report.issued)
            replaced.append(report.pk)
            replacements.append(
                WantedReport(report.exam_id, report.added_by_id, version, True, own)
            )
    Report.objects.filter(Among("pk", same)).update(splitter_version=SPLITTER_VERSION)
    Report.objects.filter(Among("pk", replaced)).update(is_current=False)
    add_reports(dataset, replacements)
    return len(replaced)
