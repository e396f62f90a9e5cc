"""Reading an import's files into its dataset in small batches, going on where a kill left off."""

import itertools
import os
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from django.db import connection
from more_itertools import chunked

from common.bulk import commit_without_waiting
from common.read_ahead import read_ahead
from common.refusal import Refusal
from common.uploads import stored_path
from corpus.formats.checks import checked_records, printable
from corpus.formats.layouts import open_sources
from corpus.formats.records import ExamRecord, ImageRecord, Mapping, ReadOptions, Rejected, Source
from corpus.image_intake import inspect_image
from corpus.models import Image, Import, Rejection
from corpus.removed import NO_NAME, REMOVED, RemovedIds
from corpus.report_text.sentences import split_report
from corpus.storing import Arrival, store_batch
from jobs.claims import Claim

# Small enough on SQLite that a tagger's save never waits long for its one writer.
BATCH_SIZE = 1000 if connection.vendor == "sqlite" else 5000
POSITION = ("records_read", "records_checksum", "records_taken")
NO_ROWS = "No exam could be read: the table has a header and no rows."


def read_into_dataset(
    claim: Claim, source: Import, used_by: Callable[[], dict[int, str]]
) -> list[Mapping]:
    """Returns how its tables were read. `used_by` names, by import, what depends on it now."""
    claim.progress("Opening the files")
    opened = _open(source)
    size, remaining = max(1, sum(each.size for each in opened)), checked_records(opened)
    # The files may have been changed or put right since an earlier attempt.
    passed = _checksum(itertools.islice(remaining, source.records_read), 0)
    if source.records_read and (passed != source.records_checksum or not source.records_taken):
        source.records_read = source.records_checksum = source.records_taken = 0
        with claim.writing():
            source.rejections.all().delete()
            source.ready_labels.all().delete()
            source.save(update_fields=POSITION)
        remaining = checked_records(_open(source))

    removed = RemovedIds(source.dataset)
    split = (
        r if isinstance(r, Rejected) else Arrival(r, split_report(r.report)) for r in remaining
    )
    for batch in read_ahead(chunked(split, BATCH_SIZE)):
        claim.progress("Reading exams", min(1, source.records_read / size))
        records = (each.record if isinstance(each, Arrival) else each for each in batch)
        source.records_checksum = _checksum(records, source.records_checksum)
        arrivals = [each for each in batch if isinstance(each, Arrival)]
        arrivals, skipped = _without_removed(removed, arrivals)
        arrivals, bad_images = _with_images(claim, source, arrivals)
        with claim.writing():
            commit_without_waiting()
            conflicts = store_batch(source, arrivals, used_by())
            unread = [each for each in batch if isinstance(each, Rejected)]
            Rejection.objects.bulk_create(
                _rejection(source, each, removed)
                for each in [*unread, *conflicts, *bad_images, *skipped]
            )
            source.records_read += len(batch)
            source.records_taken += len(arrivals) - len(conflicts) + len(skipped)
            source.save(update_fields=POSITION)

    if not source.records_taken:
        first = source.rejections.first()
        raise Refusal(f"No exam could be read. {first.item}: {first.cause}." if first else NO_ROWS)
    return [each.mapping for each in opened if each.mapping]


def _open(source: Import) -> list[Source]:
    return open_sources(source.files, source.scratch, ReadOptions(**source.options))


def _checksum(records: Iterable[ExamRecord | Rejected], so_far: int) -> int:
    for record in records:
        text = record.cause if isinstance(record, Rejected) else record.exam_id + record.report
        so_far = zlib.crc32(text.encode(errors="replace"), so_far)
    return so_far


def _without_removed(
    removed: RemovedIds, arrivals: list[Arrival]
) -> tuple[list[Arrival], list[Rejected]]:
    if not removed:
        return arrivals, []
    for arrival in arrivals:
        if removal := removed.removal_of(arrival.record):
            removed.remember(removal, arrival.record)
    kept = [arrival for arrival in arrivals if not removed.removal_of(arrival.record)]
    return kept, [Rejected(NO_NAME, REMOVED)] * (len(arrivals) - len(kept))


def _rejection(source: Import, rejected: Rejected, removed: RemovedIds) -> Rejection:
    shown = removed.without_ids(rejected)
    return Rejection(source=source, item=printable(shown.item)[:500], cause=printable(shown.cause))


def _with_images(
    claim: Claim, source: Import, arrivals: list[Arrival]
) -> tuple[list[Arrival], list[Rejected]]:
    listed = [(arrival, image) for arrival in arrivals for image in arrival.record.images]
    if not listed:
        return arrivals, []
    ids = {arrival.record.exam_id for arrival, _ in listed}
    stored = Image.objects.filter(exam__dataset=source.dataset, exam__source_id__in=ids)
    known = {image.path: image for image in stored.filter(is_sorted=False)}

    def inspect(record: ImageRecord) -> Image | Rejected:
        # Decoding is slow, so a file that is stored just as this record describes it is not read.
        image = known.get(stored_path(record.path))
        if image and (image.view, image.projection) == (record.view, record.projection):
            return image
        return inspect_image(record, keep=True, keep_non_chest=source.keeps_non_chest)

    rejected = []
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        outcomes = pool.map(inspect, [image for _, image in listed])
        for (arrival, image), outcome in zip(listed, outcomes, strict=True):
            claim.stop_if_lost()
            if isinstance(outcome, Rejected):
                rejected.append(outcome)
                # A loose file that is rejected makes no exam. A table's row still does.
                arrival.is_void = arrival.record.item == image.name
            else:
                arrival.images.append(outcome)
    return [arrival for arrival in arrivals if not arrival.is_void], rejected
