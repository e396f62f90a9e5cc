"""What an import added, and what its admin should look into."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Q
from pydantic import SerializerFunctionWrapHandler, model_serializer

from common.bulk import Among
from corpus.formats.records import Mapping
from corpus.models import Image, Import
from corpus.removed import REMOVED
from jobs.results import JobResult

FOR_EXAMPLE = " Compare exams "  # A removal may cut a warning here.


class ImportResult(JobResult):
    exams: int
    reports: int  # the exams whose current report it brought
    images: int
    rejected: int
    set_aside: int = 0  # of `images`, those that show no chest
    skipped: int = 0  # of `rejected`, the records of removed patients
    warnings: list[str]
    attribute_columns: list[str] = []
    columns_left_out: dict[str, str] = {}  # why each is not kept as an attribute
    label_set: int | None = None

    @model_serializer(mode="wrap")
    def _label_set_only_if_made(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = serialize(self)
        if self.label_set is None:
            fields.pop("label_set", None)
        return fields


def result_of(source: Import, mappings: Sequence[Mapping] = ()) -> ImportResult:
    images = source.images
    result = ImportResult(
        exams=source.exams.count(),
        reports=source.reports.filter(is_current=True).count(),
        images=images.count(),
        rejected=source.rejections.count(),
        set_aside=images.exclude(set_aside="").count(),
        skipped=source.rejections.filter(cause=REMOVED).count(),
        warnings=[],
        attribute_columns=sorted({name for each in mappings for name in each.attribute_columns}),
        columns_left_out={name: why for each in mappings for name, why in each.left_out.items()},
    )

    def warn(count: int, thing: str, problem: str) -> None:
        if count == 1:
            result.warnings.append(f"1 {thing} is {problem}.")
        elif count:
            result.warnings.append(f"{count:,} {thing}s are {problem}.")

    unknown = images.filter(view=Image.View.UNKNOWN).count()
    warn(unknown, "image", "of unknown view, and unused until sorted")
    warn(result.set_aside, "image", "set aside: not a chest, going by the DICOM header")
    shared = images.filter(is_shared=True).count()
    warn(shared, "image", "also stored under another patient, which can leak across splits")
    burned_in = images.filter(has_burned_in_text=True).count()
    warn(burned_in, "image", "marked BurnedInAnnotation: the pixels may show a name")
    warn(result.skipped, "record", "skipped, since the patient was removed from this dataset")
    if warning := _leading_zeros_warning(source):
        result.warnings.append(warning)
    return result


def _leading_zeros_warning(source: Import) -> str:
    """A spreadsheet drops such zeros, and one person then counts as two patients."""
    patients = source.dataset.patients
    padded = patients.exclude(unpadded="")
    if not padded.exists():
        return ""
    bare = patients.filter(pseudonym__in=padded.values("unpadded")).values("pseudonym")
    padded_twice = padded.values("unpadded").annotate(ways=Count("pk")).filter(ways__gt=1)
    keys = {*bare.values_list("pseudonym", flat=True), *(row["unpadded"] for row in padded_twice)}
    alike = patients.filter(Q(Among("pseudonym", keys)) | Q(Among("unpadded", keys)))
    exams = source.dataset.exams
    brought = Q(added_by=source) | Q(pk__in=source.deliveries.values("exam"))
    own = exams.filter(brought, patient__in=alike)
    first = own.select_related("patient").order_by("pk").first()
    if first is None:
        return ""
    key = first.patient.unpadded or first.patient.pseudonym
    twins = alike.filter(Q(pseudonym=key) | Q(unpadded=key)).exclude(pk=first.patient_id)
    other = exams.filter(patient__in=twins).earliest("pk")
    count = own.values("patient").distinct().count()
    return (
        "Some patient ids differ from others only by leading zeros, so one person may be in two "
        f"splits. Patients of this import with such an id: {count:,}."
        f"{FOR_EXAMPLE}{first.source_id} and {other.source_id}."
    )
