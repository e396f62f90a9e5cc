"""Writing one batch of records. A record that comes twice changes nothing the second time."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from accounts.models import Dataset
from common.bulk import insert_rows
from corpus.deliveries import delivery_of, log_deliveries, needs_log
from corpus.formats.records import ExamRecord, Rejected
from corpus.image_rows import save_images
from corpus.inventory import begin_change
from corpus.joining import JoinedExam, Joiner, exam_ids_named, keys_of, load_exams
from corpus.models import Image, Import, ReadyLabels, Report
from corpus.report_rows import save_reports
from corpus.report_text.sentences import Span

NO_SUCH_EXAM = "the row has only attributes, and the dataset has no exam with its id"


@dataclass
class Arrival:
    """A record with its slow work done: the report split, the images decoded and hashed."""

    record: ExamRecord
    spans: list[Span]
    images: list[Image] = field(default_factory=list)
    is_void: bool = False


def store_batch(source: Import, arrivals: list[Arrival], used_by: dict[int, str]) -> list[Rejected]:
    """Call it in a transaction. `used_by` names, by import, something that depends on it."""
    dataset = source.dataset
    begin_change(dataset)
    deliveries = [delivery_of(source, each.record, each.spans, each.images) for each in arrivals]
    stored = load_exams(exam_ids_named(dataset, keys_of(deliveries)), used_by)
    joiner = Joiner(dataset, stored, deliveries)
    joiner.build_on(stored)
    rejected, labelled = [], []
    for arrival, delivery in zip(arrivals, deliveries, strict=True):
        if arrival.record.only_adds and not joiner.knows(delivery):
            rejected.append(Rejected(arrival.record.item, NO_SUCH_EXAM))
            continue
        exam, cause = joiner.add(delivery)
        if cause:
            rejected.append(Rejected(arrival.record.item, cause))
        elif arrival.record.labels:
            labelled.append((exam, arrival.record.labels))
    joiner.save()
    save_contents(dataset, joiner.exams)
    rows = [(source.pk, exam.pk, json.dumps(list(labels.items()))) for exam, labels in labelled]
    insert_rows(ReadyLabels, ["source_id", "exam_id", "pairs"], rows)
    return rejected


def save_contents(
    dataset: Dataset, exams: Sequence[JoinedExam]
) -> tuple[list[Report], list[Image]]:
    """Store the exams' reports, images and deliveries. Returns the rows that nothing delivered."""
    reports = save_reports(dataset, exams)
    unwanted_images = save_images(dataset, exams)
    unlogged = [
        (exam.pk, delivery)
        for exam in exams
        if exam.deliveries[0].logged_as or needs_log(exam.deliveries)
        for delivery in exam.deliveries
        if not delivery.logged_as
    ]
    log_deliveries(unlogged, reports.ids)
    return reports.unwanted, unwanted_images
