"""Finding or making each delivery's exam and patient, by accession number or study UID."""

import datetime
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from accounts.models import Dataset
from common.bulk import Among, insert_numbered, upsert_rows
from corpus.attribute_text import merge_attributes
from corpus.deliveries import Delivery, deliveries_of
from corpus.models import Exam, Patient
from corpus.report_versions import MAX_VERSIONS

# In the order of `JoinedExam`'s fields.
COLUMNS = (
    "added_by_id",
    "asked_split",
    "source_id",
    "study_uid",
    "age",
    "sex",
    "date",
    "accession",
    "attributes",
)
ANOTHER_PATIENT = "this exam is stored under another patient"
TOO_MANY_VERSIONS = f"this exam's report has over {MAX_VERSIONS} versions, the limit"


@dataclass(slots=True)
class JoinedExam:
    """An exam while deliveries are added to it. Lighter than a model, since there are millions."""

    added_by_id: int
    asked_split: str
    source_id: str
    study_uid: str
    age: int | None
    sex: str
    date: datetime.date | None
    accession: str
    attributes: str
    pseudonym: str
    split: str
    deliveries: list[Delivery]
    pk: int = 0  # until it is stored
    used_by: str = ""  # a label set, run or study that keeps it in its split

    @property
    def row(self) -> tuple[Any, ...]:
        return (
            self.added_by_id,
            self.asked_split,
            self.source_id,
            self.study_uid,
            self.age,
            self.sex,
            self.date,
            self.accession,
            self.attributes,
        )

    @property
    def accepted(self) -> list[Delivery]:
        return [delivery for delivery in self.deliveries if not delivery.is_refused]


def exam_ids_named(dataset: Dataset, keys: Collection[str]) -> set[int]:
    """A key is an exam id or a study UID, since a table's exam id may be either."""
    # Ids first: with joins, and no statistics yet, PostgreSQL may walk a whole import.
    exams = dataset.exams.values_list("pk", flat=True)
    by_uid = exams.exclude(study_uid="").filter(study_uid__in=[k for k in keys if "." in k])
    return {*by_uid, *exams.filter(Among("source_id", keys))}


def keys_of(deliveries: Iterable[Delivery]) -> set[str]:
    return {key for each in deliveries for key in (each.exam_key, each.study_uid) if key}


def load_exams(ids: Collection[int], used_by: dict[int, str]) -> list[JoinedExam]:
    """`used_by` names, by import, something that depends on its exams."""
    deliveries = deliveries_of(ids)
    stored = Exam.objects.filter(Among("pk", ids)).order_by("pk")
    exams = []
    for pk, *row in stored.values_list("pk", *COLUMNS, "patient__pseudonym", "patient__split"):
        exam = JoinedExam(*row, deliveries[pk], pk)  # type: ignore[call-arg]
        exam.used_by = used_by.get(exam.added_by_id, "")
        exams.append(exam)
    return exams


class Joiner:
    """Adds deliveries to exams in memory, and then stores those exams and their patients."""

    def __init__(self, dataset: Dataset, stored: list[JoinedExam], coming: list[Delivery]) -> None:
        self._dataset = dataset
        self._before = {exam.pk: (exam.row, exam.pseudonym) for exam in stored}
        self._by_key: dict[str, JoinedExam] = {}
        self.exams: list[JoinedExam] = []

        pseudonyms = {each.pseudonym for each in coming} | {exam.pseudonym for exam in stored}
        patients = dataset.patients.filter(Among("pseudonym", pseudonyms))
        rows = list(patients.values_list("pseudonym", "pk", "split"))
        self._patient_ids = {pseudonym: pk for pseudonym, pk, _ in rows}
        self._splits = {pseudonym: split for pseudonym, _, split in rows}
        self._unpadded = {each.pseudonym: each.unpadded for each in coming}

    def build_on(self, stored: list[JoinedExam]) -> None:
        for exam in stored:
            self.exams.append(exam)
            self._index(exam)

    def add(self, delivery: Delivery, was_in: JoinedExam | None = None) -> tuple[JoinedExam, str]:
        """Its exam, and the cause if it is refused. `was_in` is for one that is added anew."""
        exam = self._by_key.get(delivery.exam_key) or self._by_key.get(delivery.study_uid)
        if exam is None:
            exam, cause = self._new_exam(delivery, was_in), ""
        else:
            cause = self._why_refused(exam, delivery)
            if not cause:
                self._fill_gaps(exam, delivery)
        delivery.is_refused = bool(cause)
        exam.deliveries.append(delivery)
        self._index(exam)
        return exam, cause

    def knows(self, delivery: Delivery) -> bool:
        return delivery.exam_key in self._by_key or delivery.study_uid in self._by_key

    def save(self) -> None:
        patients = {
            e.pseudonym: e.split for e in self.exams if e.pseudonym not in self._patient_ids
        }
        rows: list[tuple[Any, ...]] = [
            (self._dataset.pk, pseudonym, split, self._unpadded[pseudonym])
            for pseudonym, split in patients.items()
        ]
        ids = insert_numbered(Patient, ["dataset_id", "pseudonym", "split", "unpadded"], rows)
        self._patient_ids.update(zip(patients, ids, strict=True))

        rows = [
            (exam.pk, self._dataset.pk, self._patient_ids[exam.pseudonym], *exam.row)
            for exam in self.exams
            if exam.pk and (exam.row, exam.pseudonym) != self._before[exam.pk]
        ]
        changing = ["patient_id", *COLUMNS]
        upsert_rows(Exam, ["id", "dataset_id", *changing], rows, updated=changing)

        new = [exam for exam in self.exams if not exam.pk]
        rows = [(self._dataset.pk, self._patient_ids[exam.pseudonym], *exam.row) for exam in new]
        ids = insert_numbered(Exam, ["dataset_id", "patient_id", *COLUMNS], rows)
        for exam, pk in zip(new, ids, strict=True):
            exam.pk = pk

        left = {pseudonym for _, pseudonym in self._before.values()}
        if left := left - {exam.pseudonym for exam in self.exams}:
            self._dataset.patients.filter(pseudonym__in=left, exams=None).delete()

    def _new_exam(self, delivery: Delivery, was_in: JoinedExam | None) -> JoinedExam:
        split, used_by = delivery.split, ""
        if was_in and was_in.used_by:
            split, used_by = was_in.split, was_in.used_by
        exam = JoinedExam(
            added_by_id=delivery.source_id,
            asked_split=delivery.split,
            source_id=delivery.exam_key,
            study_uid=delivery.study_uid,
            age=delivery.age,
            sex=delivery.sex,
            date=delivery.date,
            accession=delivery.accession,
            attributes=delivery.attributes,
            pseudonym=delivery.pseudonym,
            split=self._splits.setdefault(delivery.pseudonym, split),
            deliveries=[],
            used_by=used_by,
        )
        self.exams.append(exam)
        return exam

    def _why_refused(self, exam: JoinedExam, delivery: Delivery) -> str:
        if delivery.has_patient_id and delivery.pseudonym != exam.pseudonym:
            if any(each.has_patient_id for each in exam.accepted):
                return ANOTHER_PATIENT
            if exam.used_by and self._splits.get(delivery.pseudonym, exam.split) != exam.split:
                return f"this exam's patient is in another split, and {exam.used_by} uses it"
        if len(exam.deliveries) >= MAX_VERSIONS and not delivery.version.says_nothing:
            versions = {each.version for each in exam.accepted if not each.version.says_nothing}
            if len(versions | {delivery.version}) > MAX_VERSIONS:
                return TOO_MANY_VERSIONS
        return ""

    def _fill_gaps(self, exam: JoinedExam, delivery: Delivery) -> None:
        """What is known stays."""
        if delivery.has_patient_id:
            exam.pseudonym = delivery.pseudonym
            wanted = exam.split if exam.used_by else delivery.split
            exam.split = self._splits.setdefault(delivery.pseudonym, wanted)
            # An exam that went by its UID takes its accession number. Without a patient id it
            # cannot, because its own id then names its patient.
            if exam.source_id == delivery.study_uid:
                exam.source_id = delivery.exam_key
        exam.study_uid = exam.study_uid or delivery.study_uid
        exam.sex = exam.sex or delivery.sex
        exam.date = exam.date or delivery.date
        exam.accession = exam.accession or delivery.accession
        exam.attributes = merge_attributes(exam.attributes, delivery.attributes)
        if exam.age is None:
            exam.age = delivery.age

    def _index(self, exam: JoinedExam) -> None:
        self._by_key[exam.source_id] = exam
        if exam.study_uid:
            self._by_key.setdefault(exam.study_uid, exam)
