"""Every table of a cohort's exams that leaves Readroom. Exporting a cohort freezes it."""

from collections.abc import Iterator

from django.db import transaction
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from accounts.audit import audit
from accounts.models import User
from common.refusal import Refusal
from corpus.links import Ids
from curation.cohorts.manifests import Manifest
from curation.cohorts.members import exam_ids, freeze
from curation.cohorts.models import Cohort
from curation.labels.detailed_exports import attributes_csv, chexpert_csv
from curation.labels.exam_details import require_details
from curation.labels.label_exports import labels_csv
from curation.labels.naming import current_label_set
from curation.models import LabelSet

PARQUET, CSV = "manifest.parquet", "manifest.csv"
PARQUET_TYPE = "application/vnd.apache.parquet"
TABLES = {
    PARQUET: "Manifest, as Parquet",
    CSV: "Manifest, as CSV",
    "labels.csv": "Labels alone",
    "attributes.csv": "Side, size and change of each positive label",
    "chexpert.csv": "Labels in CheXpert's 14 columns",
}
LABEL_TABLES = {
    "labels.csv": labels_csv,
    "attributes.csv": attributes_csv,
    "chexpert.csv": chexpert_csv,
}


def default_label_set(cohort: Cohort) -> LabelSet | None:
    return cohort.label_set or current_label_set(cohort.dataset)


@transaction.atomic
def begin_export(cohort: Cohort, by: User | None, table: str, **details: object) -> Ids:
    freeze(cohort, by)
    audit(by, cohort.dataset, "cohort exported", cohort=cohort.pk, table=table, **details)
    return exam_ids(cohort)


def export_cohort(
    cohort: Cohort, by: User | None, table: str, label_set: LabelSet | None
) -> Iterator[bytes]:
    """`table` is one of `TABLES`."""
    label_set = label_set or default_label_set(cohort)
    if table in (PARQUET, CSV):
        ids = begin_export(cohort, by, table, label_set=label_set and label_set.pk)
        manifest = Manifest(cohort.dataset, ids, label_set)
        return manifest.as_parquet() if table == PARQUET else manifest.as_csv()
    if label_set is None:
        raise Refusal("This dataset has no labels to export yet. Build a label set first.")
    if table == "attributes.csv" or (table == "chexpert.csv" and not label_set.is_ready):
        require_details(label_set)
    ids = begin_export(cohort, by, table, label_set=label_set.pk)
    return map(str.encode, LABEL_TABLES[table](label_set, only=ids))


def cohort_download(
    cohort: Cohort, by: User, table: str, label_set: LabelSet | None
) -> StreamingHttpResponse:
    name = content_disposition_header(True, f"cohort-{cohort.pk}-{table}")
    return StreamingHttpResponse(
        export_cohort(cohort, by, table, label_set),
        content_type=PARQUET_TYPE if table == PARQUET else "text/csv; charset=utf-8",
        headers={"Content-Disposition": name},
    )
