"""What each record said of its exam. An exam is the sum of its deliveries, so they can be undone.

Most exams come once, and their own rows then say all that their one delivery did. Deliveries are
logged only when that stops being true, which keeps a first import of millions cheap.
"""

import datetime
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from django.db import connection

from common.bulk import Among, insert_numbered
from corpus.attribute_text import encode_attributes
from corpus.formats.records import ExamRecord, ReportStatus
from corpus.identity import patient_key, pseudonym_of, split_of, unpadded_pseudonym
from corpus.models import Exam, Image, ImageFile, Import, LoggedDelivery, LoggedImage, Report
from corpus.report_text.sentences import Span
from corpus.report_versions import Version

# In the order of `Delivery`'s fields.
COLUMNS = (
    "source_id",
    "exam_key",
    "study_uid",
    "pseudonym",
    "has_patient_id",
    "unpadded",
    "split",
    "age",
    "sex",
    "date",
    "accession",
    "attributes",
    "is_refused",
)
WITHOUT_TEXT = (ReportStatus.PENDING, ReportStatus.WITHDRAWN)


@dataclass(slots=True)
class Delivery:
    """Lighter than a model, since there are millions."""

    source_id: int  # its import
    exam_key: str  # the exam id that it gave
    study_uid: str
    pseudonym: str
    has_patient_id: bool
    unpadded: str
    split: str  # the one that it asks for, should its patient be new
    age: int | None
    sex: str
    date: datetime.date | None
    accession: str
    attributes: str  # as they are stored
    # It contradicts an earlier delivery. It is kept, since that one's import may be undone.
    is_refused: bool = False
    version: Version = field(default_factory=Version)
    images: Sequence[ImageFile] = ()
    spans: list[Span] | None = None  # its text's sentences, if they are at hand
    logged_as: int = 0  # its row's id, if it has one


def delivery_of(
    source: Import, record: ExamRecord, spans: list[Span], images: Sequence[ImageFile]
) -> Delivery:
    key = patient_key(record.patient_id, record.exam_id)
    text = "" if record.status in WITHOUT_TEXT else record.report
    return Delivery(
        source_id=source.pk,
        exam_key=record.exam_id,
        study_uid=record.study_uid,
        pseudonym=pseudonym_of(key),
        has_patient_id=bool(record.patient_id),
        unpadded=unpadded_pseudonym(record.patient_id),
        split=split_of(key, source.options.get("split") or record.split),
        age=record.age,
        sex=record.sex,
        date=record.date,
        accession="" if record.accession == record.exam_id else record.accession,
        attributes=encode_attributes(record.attributes),
        version=Version(text, str(record.status), record.issued),
        images=images,
        spans=spans,
    )


def deliveries_of(exam_ids: Collection[int]) -> dict[int, list[Delivery]]:
    """By exam, in the order of arrival."""
    if not exam_ids:
        return {}
    logged = _logged(exam_ids)
    return logged | _from_own_rows([pk for pk in exam_ids if pk not in logged])


def needs_log(deliveries: Sequence[Delivery]) -> bool:
    """Whether the exam's own rows could not say what these did."""
    first = deliveries[0]
    if len(deliveries) == 1:
        return not first.version.text and bool(first.version.status)
    origins = {(d.source_id, d.exam_key, d.study_uid, d.pseudonym) for d in deliveries}
    versions = {d.version for d in deliveries if not d.version.says_nothing}
    return len(origins) > 1 or len(versions) > 1 or any(not each.text for each in versions)


def log_deliveries(
    deliveries: Sequence[tuple[int, Delivery]], report_ids: dict[tuple[int, str], int]
) -> None:
    """Each comes with its exam's id. `report_ids` is by exam and text."""
    rows = []
    for exam, delivery in deliveries:
        text, status, issued = delivery.version
        report = report_ids.get((exam, text))
        moment = connection.ops.adapt_datetimefield_value(issued)
        said = [getattr(delivery, name) for name in COLUMNS]
        rows.append([exam, report, "" if report else text, status, moment, *said])
    columns = ["exam_id", "report_id", "text", "status", "issued", *COLUMNS]
    ids = insert_numbered(LoggedDelivery, columns, rows)
    LoggedImage.objects.bulk_create(
        LoggedImage(delivery_id=pk, **image.facts)
        for pk, (_, delivery) in zip(ids, deliveries, strict=True)
        for image in delivery.images
    )


def _logged(exam_ids: Collection[int]) -> dict[int, list[Delivery]]:
    stored = LoggedDelivery.objects.filter(Among("exam", exam_ids))
    columns = ("pk", "exam", "report__text", "text", "status", "issued", *COLUMNS)
    rows = list(stored.values_list(*columns))
    images = defaultdict(list)
    for image in LoggedImage.objects.filter(Among("delivery", (row[0] for row in rows))):
        images[image.delivery_id].append(image)
    found: dict[int, list[Delivery]] = {}
    for pk, exam, report_text, text, status, issued, *said in rows:
        delivery = Delivery(*said)
        delivery.version = Version(report_text or text, status, issued)
        delivery.images = images[pk]
        delivery.logged_as = pk
        found.setdefault(exam, []).append(delivery)
    return found


def _from_own_rows(exam_ids: Collection[int]) -> dict[int, list[Delivery]]:
    reports = Report.objects.filter(Among("exam", exam_ids), is_current=True)
    versions = {
        exam: Version(text, status, issued)
        for exam, text, status, issued in reports.values_list("exam", "text", "status", "issued")
    }
    images = defaultdict(list)
    for image in Image.objects.filter(Among("exam", exam_ids)).order_by("place", "pk"):
        images[image.exam_id].append(image)
    exams = Exam.objects.filter(Among("pk", exam_ids)).values_list(
        "pk",
        "added_by_id",
        "source_id",
        "study_uid",
        "age",
        "sex",
        "date",
        "accession",
        "attributes",
        "asked_split",
        "patient__pseudonym",
        "patient__unpadded",
        "patient__split",
        named=True,
    )
    found = {}
    for exam in exams:
        own_pseudonym = pseudonym_of(patient_key("", exam.source_id))
        delivery = Delivery(
            source_id=exam.added_by_id,
            exam_key=exam.source_id,
            study_uid=exam.study_uid,
            pseudonym=exam.patient__pseudonym,
            has_patient_id=exam.patient__pseudonym != own_pseudonym,
            unpadded=exam.patient__unpadded,
            split=exam.asked_split or exam.patient__split,
            age=exam.age,
            sex=exam.sex,
            date=exam.date,
            accession=exam.accession,
            attributes=exam.attributes,
            version=versions.get(exam.pk, Version()),
            images=images[exam.pk],
        )
        found[exam.pk] = [delivery]
    return found
