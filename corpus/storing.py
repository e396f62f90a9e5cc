"""Writing one batch of exams. What is already stored is left alone, so a batch may come twice."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from accounts.models import Dataset
from common.bulk import insert_rows
from corpus.formats.records import ExamRecord, Rejected
from corpus.formats.sentences import SPLITTER_VERSION, Span
from corpus.identity import patient_key, pseudonym_of, split_of
from corpus.models import Exam, Image, Import, Occurrence, Patient, Report, Sentence


@dataclass
class Arrival:
    """A record with its slow work done: the report split, the images decoded and hashed."""

    record: ExamRecord
    spans: list[Span]
    images: list[Image] = field(default_factory=list)


def sentence_digest(normalised: str) -> str:
    return hashlib.blake2b(normalised.encode(), digest_size=16).hexdigest()


def store_batch(source: Import, arrivals: list[Arrival]) -> list[Rejected]:
    """Call it in a transaction, with one arrival per exam id."""
    # Two imports into one dataset take turns, or both would add the same new sentence.
    Dataset.objects.select_for_update(no_key=True).get(pk=source.dataset_id)
    stored = source.dataset.exams.filter(source_id__in=[a.record.exam_id for a in arrivals])
    exams = {exam.source_id: exam for exam in stored.select_related("patient")}
    rejected, accepted = [], []
    for arrival in arrivals:
        record, exam = arrival.record, exams.get(arrival.record.exam_id)
        if exam and record.patient_id and exam.patient.pseudonym != _pseudonym(record):
            rejected.append(Rejected(record.item, "this exam is stored under another patient"))
        else:
            accepted.append(arrival)
    exams |= _add_exams(source, [a.record for a in accepted if a.record.exam_id not in exams])
    pairs = [(exams[arrival.record.exam_id], arrival) for arrival in accepted]
    _add_reports(source, pairs)
    Image.objects.bulk_create(_images(source, pairs), ignore_conflicts=True)
    return rejected


def _pseudonym(record: ExamRecord) -> str:
    return pseudonym_of(patient_key(record))


def _add_exams(source: Import, records: list[ExamRecord]) -> dict[str, Exam]:
    dataset = source.dataset
    pseudonyms = [_pseudonym(record) for record in records]
    patients = {p.pseudonym: p for p in dataset.patients.filter(pseudonym__in=pseudonyms)}
    new = {
        pseudonym: Patient(
            dataset=dataset, pseudonym=pseudonym, split=split_of(patient_key(record))
        )
        for record, pseudonym in zip(records, pseudonyms, strict=True)
        if pseudonym not in patients
    }
    Patient.objects.bulk_create(new.values())
    patients |= new
    exams = Exam.objects.bulk_create(
        Exam(
            dataset=dataset,
            added_by=source,
            patient=patients[pseudonym],
            source_id=record.exam_id,
            age=record.age,
            sex=record.sex,
            date=record.date,
        )
        for record, pseudonym in zip(records, pseudonyms, strict=True)
    )
    return {exam.source_id: exam for exam in exams}


def _add_reports(source: Import, pairs: list[tuple[Exam, Arrival]]) -> None:
    """A text that the exam has never had becomes its current report."""
    known = defaultdict(set)
    stored = Report.objects.filter(exam__in=[exam.pk for exam, _ in pairs])
    for exam_id, text in stored.values_list("exam_id", "text"):
        known[exam_id].add(" ".join(text.split()))
    new = [
        (exam, arrival)
        for exam, arrival in pairs
        if arrival.record.report and " ".join(arrival.record.report.split()) not in known[exam.pk]
    ]
    Report.objects.filter(exam__in=[exam.pk for exam, _ in new]).update(is_current=False)
    reports = Report.objects.bulk_create(
        Report(exam=exam, added_by=source, text=a.record.report, splitter_version=SPLITTER_VERSION)
        for exam, a in new
    )
    sentence_ids = _sentence_ids(source.dataset, [arrival for _, arrival in new])
    insert_rows(
        Occurrence,
        ["report_id", "sentence_id", "section", "start", "end"],
        (
            (report.pk, sentence_ids[span.normalised], int(span.section), span.start, span.end)
            for report, (_, arrival) in zip(reports, new, strict=True)
            for span in arrival.spans
        ),
    )


def _sentence_ids(dataset: Dataset, arrivals: list[Arrival]) -> dict[str, int]:
    spellings: dict[str, str] = {}
    for arrival in arrivals:
        for span in arrival.spans:
            if span.normalised not in spellings:
                written = arrival.record.report[span.start : span.end]
                spellings[span.normalised] = " ".join(written.split())
    digests = {sentence_digest(normalised): normalised for normalised in spellings}
    ids = dict(dataset.sentences.filter(digest__in=digests).values_list("digest", "pk"))
    added = Sentence.objects.bulk_create(
        Sentence(dataset=dataset, digest=digest, text=spellings[normalised])
        for digest, normalised in digests.items()
        if digest not in ids
    )
    ids |= {sentence.digest: sentence.pk for sentence in added}
    return {normalised: ids[digest] for digest, normalised in digests.items()}


def _images(source: Import, pairs: list[tuple[Exam, Arrival]]) -> Iterator[Image]:
    for exam, arrival in pairs:
        for image in arrival.images:
            image.exam, image.added_by = exam, source
            yield image
