"""Finding or making each record's exam and patient, by accession number or study UID."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from common.bulk import Among, insert_numbered
from corpus.formats.records import ExamRecord
from corpus.identity import patient_key, pseudonym_of, split_of
from corpus.models import Exam, Import, Patient

DETAILS = ("source_id", "study_uid", "age", "sex", "date")


@dataclass
class Joined:
    """An exam while a batch is joined. Lighter than a model, since there are millions."""

    pk: int  # 0 until it is stored
    source_id: str
    study_uid: str
    age: int | None
    sex: str
    date: datetime.date | None
    pseudonym: str
    split: str
    used_by: str = ""

    @property
    def details(self) -> list[Any]:
        return [self.source_id, self.study_uid, self.age, self.sex, self.date]


def join_exams(source: Import, records: Sequence[ExamRecord]) -> list[Joined | str]:
    """Each record's exam, stored, or else why it has none."""
    exams = _stored_exams(source, records)
    before = {exam.pk: dict(vars(exam)) for exam in exams.values()}
    keys = [patient_key(record.patient_id, record.exam_id) for record in records]
    pseudonyms = [pseudonym_of(key) for key in keys]
    stored = source.dataset.patients.filter(
        Among("pseudonym", {*pseudonyms, *(exam.pseudonym for exam in exams.values())})
    )
    rows = list(stored.values_list("pseudonym", "pk", "split"))
    patient_ids = {pseudonym: pk for pseudonym, pk, _ in rows}
    splits = {pseudonym: split for pseudonym, _, split in rows}

    joined: list[Joined | str] = []
    for record, key, pseudonym in zip(records, keys, pseudonyms, strict=True):
        split = splits.get(pseudonym) or split_of(key, source.options.get("split") or record.split)
        exam = exams.get(record.exam_id) or exams.get(record.study_uid)
        if exam is None:
            exam = Joined(0, record.exam_id, "", None, "", None, pseudonym, split)
        elif record.patient_id and exam.pseudonym != pseudonym:
            if exam.pseudonym != pseudonym_of(patient_key("", exam.source_id)):
                joined.append("this exam is stored under another patient")
                continue
            if exam.used_by and splits.get(pseudonym, exam.split) != exam.split:
                joined.append(
                    f"this exam's patient is in another split, and {exam.used_by} uses it"
                )
                continue
            exam.pseudonym, exam.split = pseudonym, exam.split if exam.used_by else split
        splits[exam.pseudonym] = exam.split
        _fill_gaps(exam, record, exams)
        joined.append(exam)

    distinct = list({id(exam): exam for exam in joined if isinstance(exam, Joined)}.values())
    _store(source, distinct, before, patient_ids)
    return joined


def _stored_exams(source: Import, records: Sequence[ExamRecord]) -> dict[str, Joined]:
    """By exam id and by study UID. A table's exam id may be either."""
    keys = {key for record in records for key in (record.exam_id, record.study_uid) if key}
    columns = ("pk", *DETAILS, "patient__pseudonym", "patient__split", "added_by__used_by")
    # Ids first: with joins, and no statistics yet, PostgreSQL may walk a whole import.
    exams = source.dataset.exams.values_list("pk", flat=True)
    by_uid = exams.exclude(study_uid="").filter(study_uid__in=[k for k in keys if "." in k])
    ids = [*by_uid, *exams.filter(Among("source_id", keys))]
    found = [Joined(*row) for row in Exam.objects.filter(pk__in=ids).values_list(*columns)]
    by_key = {exam.study_uid: exam for exam in found if exam.study_uid}
    return by_key | {exam.source_id: exam for exam in found}


def _fill_gaps(exam: Joined, record: ExamRecord, exams: dict[str, Joined]) -> None:
    """What is known stays. An exam that went by its UID takes its accession number."""
    # Without a patient id the exam's own names its patient, and has to stay.
    if exam.source_id == record.study_uid and record.patient_id:
        exam.source_id = record.exam_id
    exam.study_uid = exam.study_uid or record.study_uid
    exam.age = record.age if exam.age is None else exam.age
    exam.sex, exam.date = exam.sex or record.sex, exam.date or record.date
    exams[exam.source_id] = exam
    if exam.study_uid:
        exams.setdefault(exam.study_uid, exam)


def _store(
    source: Import,
    exams: list[Joined],
    before: dict[int, dict[str, Any]],
    patient_ids: dict[str, int],
) -> None:
    dataset = source.dataset_id
    patients = {e.pseudonym: e.split for e in exams if e.pseudonym not in patient_ids}
    patient_rows = [(dataset, *patient) for patient in patients.items()]
    added = insert_numbered(Patient, ["dataset_id", "pseudonym", "split"], patient_rows)
    patient_ids |= dict(zip(patients, added, strict=True))

    for exam in (exam for exam in exams if exam.pk and vars(exam) != before[exam.pk]):
        was = before[exam.pk] | {"date": before[exam.pk]["date"] and str(before[exam.pk]["date"])}
        source.completions.create(
            exam_id=exam.pk, before={name: was[name] for name in (*DETAILS, "pseudonym", "split")}
        )
        Exam.objects.filter(pk=exam.pk).update(
            patient=patient_ids[exam.pseudonym], **dict(zip(DETAILS, exam.details, strict=True))
        )
        if was["pseudonym"] != exam.pseudonym:
            Patient.objects.filter(pk=patient_ids[was["pseudonym"]]).delete()

    new = [exam for exam in exams if not exam.pk]
    rows = [(dataset, source.pk, patient_ids[exam.pseudonym], *exam.details) for exam in new]
    ids = insert_numbered(Exam, ["dataset_id", "added_by_id", "patient_id", *DETAILS], rows)
    for exam, pk in zip(new, ids, strict=True):
        exam.pk = pk
