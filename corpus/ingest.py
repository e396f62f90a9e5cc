"""The import job: read a source, check each record, and store it in small batches."""

import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from django.conf import settings

from common.batches import batches
from common.refusal import Refusal
from corpus.formats.archives import unpacked
from corpus.formats.layouts import open_source
from corpus.formats.limits import MAX_ID_CHARACTERS, MAX_REPORT_CHARACTERS
from corpus.formats.records import ExamRecord, ImageRecord, ReadOptions, Rejected
from corpus.formats.sentences import split_report
from corpus.images import read_image_file
from corpus.models import Image, Import, Rejection
from corpus.storing import Arrival, store_batch
from jobs.claims import Claim
from jobs.registry import Publish

# Small enough that a tagger's save never waits long for SQLite's one writer.
BATCH_SIZE = 250
IMPORT = "import"
NO_ROWS = "No exam could be read: the table has a header and no rows."
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def run_import(claim: Claim) -> Publish:
    source = Import.objects.get(job=claim.job)
    claim.progress("Opening the files")
    options = ReadOptions(**source.options)
    paths = [settings.READROOM_HOME / path for path in source.paths]
    scratch = settings.READROOM_HOME / "uploads" / f"import-{source.pk}"
    opened = [open_source(path, options) for path in unpacked(paths, scratch)]
    size = max(1, sum(each.size for each in opened))
    records = checked_records(record for each in opened for record in each.records)

    source.rejections.all().delete()
    seen = accepted = 0
    for batch in batches(records, BATCH_SIZE):
        claim.progress("Reading exams", min(1, seen / size))
        exams = [record for record in batch if isinstance(record, ExamRecord)]
        arrivals, bad_images = _prepare(source, exams)
        with claim.writing():
            conflicts = store_batch(source, arrivals)
            rejected = [r for r in batch if isinstance(r, Rejected)] + conflicts + bad_images
            Rejection.objects.bulk_create(
                Rejection(source=source, item=_printable(r.item)[:500], cause=r.cause)
                for r in rejected
            )
        seen += len(exams)
        accepted += len(exams) - len(conflicts)

    if not accepted:
        first = source.rejections.first()
        raise Refusal(f"No exam could be read. {first.item}: {first.cause}." if first else NO_ROWS)
    counts: dict[str, Any] = {
        "exams": source.exams.count(),
        "reports": source.reports.count(),
        "images": source.images.count(),
        "rejected": source.rejections.count(),
    }
    claim.log("Added {exams} exams, {reports} reports, {images} images.".format(**counts))
    return lambda: counts


def checked_records(records: Iterable[ExamRecord | Rejected]) -> Iterator[ExamRecord | Rejected]:
    """The checks that hold for every format. Of two rows for one exam, the first counts."""
    fingerprints: dict[str, int] = {}
    for record in records:
        if isinstance(record, Rejected):
            yield record
            continue
        fingerprint = hash((record.patient_id, record.report, tuple(record.images)))
        if problem := _problem(record):
            yield Rejected(record.item, problem)
        elif record.exam_id not in fingerprints:
            fingerprints[record.exam_id] = fingerprint
            lines = record.report.replace("\r\n", "\n").replace("\r", "\n")
            record.report = _printable(lines).replace("\N{NO-BREAK SPACE}", " ").strip()
            yield record
        elif fingerprints[record.exam_id] != fingerprint:
            yield Rejected(record.item, "an earlier row has the same exam id and other content")


def _problem(record: ExamRecord) -> str:
    if not record.exam_id:
        return "the exam id is empty"
    if len(record.exam_id) > MAX_ID_CHARACTERS:
        return f"the exam id is over {MAX_ID_CHARACTERS} characters, the limit"
    if not record.exam_id.isprintable():
        return "the exam id holds a line break or another control character"
    if len(record.report) > MAX_REPORT_CHARACTERS:
        return f"the report is over {MAX_REPORT_CHARACTERS:,} characters, the limit"
    return ""


def _printable(text: str) -> str:
    return CONTROL_CHARACTERS.sub(" ", text)


def _prepare(source: Import, records: list[ExamRecord]) -> tuple[list[Arrival], list[Rejected]]:
    arrivals = [Arrival(record, split_report(record.report)) for record in records]
    stored = Image.objects.filter(
        exam__dataset=source.dataset, exam__source_id__in=[r.exam_id for r in records if r.images]
    )
    known = set(stored.values_list("exam__source_id", "path"))
    new = [
        (arrival, image)
        for arrival in arrivals
        for image in arrival.record.images
        if (arrival.record.exam_id, stored_path(image.path)) not in known
    ]
    rejected = []
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        outcomes = pool.map(inspect_image, [image for _, image in new])
        for (arrival, _), outcome in zip(new, outcomes, strict=True):
            if isinstance(outcome, Rejected):
                rejected.append(outcome)
            else:
                arrival.images.append(outcome)
    return arrivals, rejected


def inspect_image(image: ImageRecord) -> Image | Rejected:
    try:
        radiograph, sha256 = read_image_file(image.path)
    except Refusal as cause:
        return Rejected(image.name, str(cause))
    height, width = radiograph.pixels.shape
    name, path = image.path.name, stored_path(image.path)
    return Image(view=image.view, name=name, path=path, sha256=sha256, width=width, height=height)


def stored_path(path: Path) -> str:
    home = settings.READROOM_HOME
    return str(path.relative_to(home) if path.is_relative_to(home) else path)
