"""Writing one batch of records. What is already stored is left alone, so any may come twice."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass, field

from django.db import connection

from accounts.models import Dataset
from common.bulk import Among, insert_numbered, insert_rows
from corpus.formats.records import ExamRecord, Rejected
from corpus.inventory import begin_change, flag_shared_images
from corpus.joining import join_exams
from corpus.models import Image, Import, Occurrence, ReadyLabels, Report, Sentence
from corpus.report_text.sentences import SPLITTER_VERSION, Span
from corpus.report_versions import Version, add_version


@dataclass
class Arrival:
    """A record with its slow work done: the report split, the images decoded and hashed."""

    record: ExamRecord
    spans: list[Span]
    images: list[Image] = field(default_factory=list)
    is_void: bool = False


def sentence_digest(normalised: str) -> str:
    return hashlib.blake2b(normalised.encode(), digest_size=16).hexdigest()


def store_batch(source: Import, arrivals: list[Arrival]) -> list[Rejected]:
    """Call it in a transaction."""
    begin_change(source.dataset)
    rejected, taken = [], []
    for arrival, exam in zip(
        arrivals, join_exams(source, [a.record for a in arrivals]), strict=True
    ):
        if isinstance(exam, str):
            rejected.append(Rejected(arrival.record.item, exam))
        else:
            taken.append((exam.pk, arrival))
    _add_reports(source, [(exam, arrival) for exam, arrival in taken if arrival.record.report])
    _add_images(source, taken)
    labels = [
        (source.pk, exam, json.dumps(list(arrival.record.labels.items())))
        for exam, arrival in taken
        if arrival.record.labels
    ]
    insert_rows(ReadyLabels, ["source_id", "exam_id", "pairs"], labels)
    return rejected


def _add_reports(source: Import, arrivals: list[tuple[int, Arrival]]) -> None:
    versions: dict[int, list[Version]] = defaultdict(list)
    stored = Report.objects.filter(Among("exam", (exam for exam, _ in arrivals))).order_by("pk")
    rows = list(stored.values_list("exam", "pk", "text", "issued", "is_current"))
    for exam, *row in rows:
        versions[exam].append(Version(*row))  # type: ignore[arg-type]
    for exam, arrival in arrivals:
        record = arrival.record
        add_version(versions[exam], Version(0, record.report, record.issued, True, arrival.spans))

    was = {pk: (issued, is_current) for _, pk, _, issued, is_current in rows}
    every = [(exam, version) for exam, own in versions.items() for version in own]
    for _, old in every:
        if old.pk and (old.issued, old.is_current) != was[old.pk]:
            Report.objects.filter(pk=old.pk).update(issued=old.issued, is_current=old.is_current)
    new = [(exam, version) for exam, version in every if not version.pk]
    moment = connection.ops.adapt_datetimefield_value
    ids = insert_numbered(
        Report,
        ["exam_id", "added_by_id", "text", "issued", "is_current", "splitter_version"],
        [
            (exam, source.pk, v.text, moment(v.issued), v.is_current, SPLITTER_VERSION)
            for exam, v in new
        ],
    )
    spellings: dict[str, str] = {}
    for _, version in new:
        for _, start, end, normalised in version.spans or ():
            if normalised not in spellings:
                spellings[normalised] = version.text[start:end]
    sentences = sentence_ids(source.dataset, spellings)
    insert_rows(
        Occurrence,
        ["report_id", "sentence_id", "section", "start", "end"],
        [
            (pk, sentences[normalised], int(section), start, end)
            for pk, (_, version) in zip(ids, new, strict=True)
            for section, start, end, normalised in version.spans or ()
        ],
    )


def sentence_ids(dataset: Dataset, spellings: dict[str, str]) -> dict[str, int]:
    """By normalised form. Those that the dataset lacks are added as they are spelled."""
    digests = {sentence_digest(normalised): normalised for normalised in spellings}
    ids = dict(dataset.sentences.filter(Among("digest", digests)).values_list("digest", "pk"))
    new = [digest for digest in digests if digest not in ids]
    rows = [(dataset.pk, digest, " ".join(spellings[digests[digest]].split())) for digest in new]
    ids.update(
        zip(new, insert_numbered(Sentence, ["dataset_id", "digest", "text"], rows), strict=True)
    )
    return {normalised: ids[digest] for digest, normalised in digests.items()}


def _add_images(source: Import, arrivals: list[tuple[int, Arrival]]) -> None:
    images = []
    for exam, arrival in arrivals:
        for image in arrival.images:
            image.exam_id, image.added_by = exam, source
            images.append(image)
    Image.objects.bulk_create(images, ignore_conflicts=True)
    flag_shared_images(source.dataset, {image.pixel_digest for image in images})
