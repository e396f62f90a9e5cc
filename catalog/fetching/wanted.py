"""The exams that a fetch asks for: those that have no image."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Dataset
from common.bulk import Among, integer_columns
from corpus.formats.records import ReportStatus
from corpus.identity import patient_key, pseudonym_of
from corpus.links import Ids
from corpus.models import Exam, Image, LoggedDelivery, Report
from curation.cohorts.members import exam_ids
from curation.cohorts.models import Cohort


@dataclass(frozen=True)
class WantedExam:
    pk: int
    exam_id: str
    accession: str  # empty if it has none, or goes by it
    study_uid: str
    pseudonym: str
    unpadded: str
    sex: str
    # It has none, or only a preliminary one. A report that people may have tagged stays.
    wants_report: bool

    @property
    def has_patient_id(self) -> bool:
        return self.pseudonym != pseudonym_of(patient_key("", self.exam_id))


def without_images(exams: QuerySet[Exam]) -> QuerySet[Exam]:
    """A case of a reader study has a frontal image, so a fetch never touches one."""
    return exams.filter(~Exists(Image.objects.filter(exam=OuterRef("pk"))))


def wanted_ids(dataset: Dataset, cohort: Cohort | None) -> Ids:
    """Ascending."""
    [ids] = integer_columns(without_images(dataset.exams.all()).values_list("pk"))
    return np.intersect1d(ids, exam_ids(cohort), assume_unique=True) if cohort else np.sort(ids)


def count_wanted(dataset: Dataset, cohort: Cohort | None) -> int:
    if cohort:
        return len(wanted_ids(dataset, cohort))
    return without_images(dataset.exams.all()).count()


def wanted_exams(ids: Collection[int]) -> list[WantedExam]:
    """Those of them that still have no image, as they are now."""
    reports = Report.objects.filter(exam=OuterRef("pk"), is_current=True)
    settled = reports.exclude(status=ReportStatus.PRELIMINARY)
    withdrawn = LoggedDelivery.objects.filter(exam=OuterRef("pk"), status=ReportStatus.WITHDRAWN)
    exams = without_images(Exam.objects.filter(Among("pk", ids))).order_by("pk")
    rows = exams.annotate(wants_report=~Exists(settled) & ~Exists(withdrawn)).values_list(
        "pk",
        "source_id",
        "accession",
        "study_uid",
        "patient__pseudonym",
        "patient__unpadded",
        "sex",
        "wants_report",
    )
    return [WantedExam(*row) for row in rows]
