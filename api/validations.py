from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from api.checks import QualitySerializer
from api.jobs import JobSerializer
from api.operations import Call, Id, operations_under, route
from api.validation_results import ValidationFiguresSerializer
from common.uploads import on_disk
from validation.reports import downloads, uploads, validations
from validation.reports.groupings import MOST_ATTRIBUTES
from validation.reports.label_references import LABEL_SET, usual_reference
from validation.reports.models import UploadedReference, Validation
from validation.reports.permissions import MANAGE_VALIDATIONS, SEE_VALIDATIONS
from validation.reports.references import KINDS
from validation.reports.sections import Summary

operation = operations_under("validations")


class ValidationSerializer(serializers.ModelSerializer):
    job = JobSerializer()
    attributes = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Validation
        fields = (
            "id",
            "model",
            "other_model",
            "cohort",
            "reference_kind",
            "reference_id",
            "reference_name",
            "attributes",
            "job",
            "created_at",
        )


class NewValidationSerializer(serializers.Serializer):
    model = Id()
    other_model = Id(required=False, help_text="To compare with, on the same exams.")
    cohort = Id(required=False, help_text="By default the exams it lists, or a run's test split.")
    reference_kind = serializers.ChoiceField(sorted(KINDS), default=LABEL_SET)
    reference_id = Id(required=False, help_text="Of label sets, by default the current one.")
    attributes = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        max_length=MOST_ATTRIBUTES,
        help_text="Those that form subgroups. By default the ones that look like categories.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["reference_kind"] != LABEL_SET and "reference_id" not in attrs:
            raise serializers.ValidationError({"reference_id": "This kind of reference needs one."})
        return attrs


class ValidationResultsSerializer(serializers.Serializer):
    summary = serializers.ListField(source="opening", child=serializers.CharField())
    caveats = serializers.ListField(child=serializers.CharField())
    label_quality = QualitySerializer(
        source="quality", allow_null=True, help_text="Of a label set, by its label check."
    )
    figures = ValidationFiguresSerializer(source="validation.results")


class UploadedReferenceSerializer(serializers.ModelSerializer):
    findings = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = UploadedReference
        fields = ("id", "name", "findings", "exams", "unmatched_rows", "created_at")


class ReferenceTableSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=80)
    file = serializers.FileField(max_length=200, help_text=uploads.TABLE_HELP)


class ReferenceUploadSerializer(serializers.Serializer):
    reference = UploadedReferenceSerializer()
    unmatched_lines = serializers.ListField(child=serializers.IntegerField())
    unknown_columns = serializers.ListField(child=serializers.CharField())


@operation("list_validations", SEE_VALIDATIONS, returns=ValidationSerializer, paged=True)
def list_validations(call: Call) -> Any:
    return validations.validations_of(call.dataset)


@operation(
    "start_validation",
    MANAGE_VALIDATIONS,
    body=NewValidationSerializer,
    returns=ValidationSerializer,
    status=202,
)
def start_validation(call: Call) -> Validation:
    """Its results can be read once its job is done. It freezes its cohort."""
    dataset, design = call.dataset, dict(call.body)
    chosen_from = {
        "model": dataset.models.all(),
        "other_model": dataset.models.all(),
        "cohort": dataset.cohorts.all(),
    }
    for name in chosen_from.keys() & design.keys():
        design[name] = get_object_or_404(chosen_from[name], pk=design[name])
    if "reference_id" not in design:
        design["reference_id"] = usual_reference(dataset).pk
    return validations.start_validation(by=call.user, **design)


@operation("get_validation", SEE_VALIDATIONS, returns=ValidationSerializer)
def get_validation(call: Call, validation_id: int) -> Validation:
    return _validation(call, validation_id)


@operation("delete_validation", MANAGE_VALIDATIONS)
def delete_validation(call: Call, validation_id: int) -> None:
    """One whose errors no one has reviewed."""
    validations.delete_validation(_validation(call, validation_id), call.user)


@operation("get_validation_results", SEE_VALIDATIONS, returns=ValidationResultsSerializer)
def get_validation_results(call: Call, validation_id: int) -> Summary:
    """Every interval is 95%, with the patient as its unit."""
    validation = _validation(call, validation_id)
    validations.require_done(validation)
    return Summary(validation)


@operation("download_validation_report", SEE_VALIDATIONS, returns="text/html")
def download_validation_report(call: Call, validation_id: int) -> HttpResponseBase:
    """One file, with its tables and charts inside it."""
    return downloads.report_download(_validation(call, validation_id), call.user)


@operation("download_validation_figures", SEE_VALIDATIONS, returns="text/csv")
def download_validation_figures(call: Call, validation_id: int) -> HttpResponseBase:
    """A row for each finding, and for each of its subgroups and months."""
    return downloads.table_download(_validation(call, validation_id))


@operation(
    "list_uploaded_references", MANAGE_VALIDATIONS, returns=UploadedReferenceSerializer, paged=True
)
def list_uploaded_references(call: Call) -> Any:
    return call.dataset.uploaded_references.all()


@operation(
    "upload_validation_reference",
    MANAGE_VALIDATIONS,
    body=ReferenceTableSerializer,
    returns=ReferenceUploadSerializer,
    status=201,
)
def upload_validation_reference(call: Call) -> uploads.Upload:
    """Validate against it with the `reference_kind` "upload"."""
    with on_disk(call.body["file"]) as path:
        return uploads.upload_reference(call.dataset, call.user, call.body["name"], path)


@operation("delete_uploaded_reference", MANAGE_VALIDATIONS)
def delete_uploaded_reference(call: Call, reference_id: int) -> None:
    """One that no validation rests on."""
    reference = get_object_or_404(call.dataset.uploaded_references, pk=reference_id)
    uploads.delete_reference(reference, call.user)


def _validation(call: Call, validation_id: int) -> Validation:
    return get_object_or_404(validations.validations_of(call.dataset), pk=validation_id)


VALIDATION, REFERENCES = "validations/<int:validation_id>/", "uploaded-references/"
routes = [
    route("validations/", "validations", get=list_validations, post=start_validation),
    route(VALIDATION, "validation", get=get_validation, delete=delete_validation),
    route(f"{VALIDATION}results/", "validation-results", get=get_validation_results),
    route(f"{VALIDATION}report.html", "validation-report", get=download_validation_report),
    route(f"{VALIDATION}figures.csv", "validation-table", get=download_validation_figures),
    route(
        REFERENCES,
        "uploaded-references",
        get=list_uploaded_references,
        post=upload_validation_reference,
    ),
    route(
        f"{REFERENCES}<int:reference_id>/", "uploaded-reference", delete=delete_uploaded_reference
    ),
]
