from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from api.jobs import JobSerializer
from api.operations import Call, Id, operations_under, route
from common.refusal import Refusal
from curation.checks import errors, reading, reference_tables
from curation.checks.drawing import MAX_REPORTS, start_check
from curation.checks.exports import sample_download
from curation.checks.models import LabelCheck
from curation.checks.permissions import CHECK_LABELS, EXPORT_SAMPLES
from curation.checks.quality import Quality, quality_by
from curation.checks.source_measuring import measure_sources
from curation.cohorts.members import find_cohort
from curation.labels.naming import current_label_set
from curation.models import LabelSet

operation = operations_under("checks")


class LabelCheckSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True, help_text="Its draw. Null if a table chose its reports.")
    enriched = serializers.ListField(child=serializers.CharField())
    findings = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = LabelCheck
        fields = (
            "id",
            "name",
            "cohort",
            "size",
            "enriched",
            "per_finding",
            "readers",
            "seed",
            "findings",
            "job",
            "closed_at",
            "errors_seen_at",
        )


class NewLabelCheckSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=120)
    cohort = Id(required=False, help_text="To draw from. It is frozen by that.")
    size = serializers.IntegerField(min_value=1, max_value=MAX_REPORTS, required=False)
    enriched = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Keys of rare findings."
    )
    per_finding = serializers.IntegerField(min_value=1, max_value=MAX_REPORTS, required=False)
    readers = serializers.ChoiceField(LabelCheck.Readers.values, required=False)
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, required=False)


class AnswerTableSerializer(serializers.Serializer):
    file = serializers.FileField(
        max_length=200, help_text="exam_id, and a column of 1, 0, -1 or empty for each finding."
    )


class NamedAnswerTableSerializer(AnswerTableSerializer):
    name = serializers.CharField(max_length=120)


class UploadedAnswersSerializer(serializers.Serializer):
    label_check = LabelCheckSerializer()
    reports = serializers.IntegerField()
    unmatched_lines = serializers.ListField(child=serializers.IntegerField())
    unknown_columns = serializers.ListField(child=serializers.CharField())


class MeasuredQuery(serializers.Serializer):
    label_set = Id(required=False, help_text="By default the current one.")


class EstimateSerializer(serializers.Serializer):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class AccuracySerializer(serializers.Serializer):
    right = serializers.IntegerField()
    missed = serializers.IntegerField()
    wrong = serializers.IntegerField()
    sensitivity = EstimateSerializer(allow_null=True)
    ppv = EstimateSerializer(allow_null=True)
    f1 = EstimateSerializer(allow_null=True)


class FindingAccuracySerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField()
    accuracy = AccuracySerializer()


class MeasurementSerializer(serializers.Serializer):
    reports = serializers.IntegerField()
    excluded = serializers.IntegerField(help_text="Their findings count as missed.")
    excluded_share = serializers.FloatField()
    changed = serializers.IntegerField(help_text="Labelled from another version of the report.")
    not_scored = serializers.IntegerField(help_text="Uncertain, disputed or missing answers.")
    overall = AccuracySerializer()
    findings = FindingAccuracySerializer(many=True)


class QualitySerializer(serializers.Serializer):
    is_independent = serializers.BooleanField()
    measurement = MeasurementSerializer()


class SourceAccuracySerializer(serializers.Serializer):
    key = serializers.CharField()
    answered = serializers.FloatField(help_text="The share of the sample's sentences.")
    accuracy = AccuracySerializer()


class MeasuredSourcesSerializer(serializers.Serializer):
    results = SourceAccuracySerializer(many=True)


class LabelErrorSerializer(serializers.Serializer):
    exam = serializers.IntegerField(source="error.report.exam_id")
    finding = serializers.CharField(source="error.key")
    is_missed = serializers.BooleanField(source="error.is_missed")
    sentences = serializers.SerializerMethodField(help_text="Ids of the likeliest causes.")

    def get_sentences(self, explained: errors.ExplainedError) -> list[int]:
        return [suspect.decided.sentence.pk for suspect in explained.suspects]


class LabelErrorsSerializer(serializers.Serializer):
    results = LabelErrorSerializer(many=True)


@operation("list_label_checks", CHECK_LABELS, returns=LabelCheckSerializer, paged=True)
def list_label_checks(call: Call) -> Any:
    return call.dataset.label_checks.select_related("job")


@operation(
    "draw_label_check",
    CHECK_LABELS,
    body=NewLabelCheckSerializer,
    returns=LabelCheckSerializer,
    status=202,
)
def draw_label_check(call: Call) -> LabelCheck:
    """Its job draws the reports. People read them in the browser, or answers are uploaded."""
    if "cohort" in call.body:
        call.body["cohort"] = find_cohort(call.dataset, call.body["cohort"])
    return start_check(LabelCheck(dataset=call.dataset, **call.body), call.user)


@operation(
    "upload_label_check",
    CHECK_LABELS,
    body=NamedAnswerTableSerializer,
    returns=UploadedAnswersSerializer,
    status=201,
)
def upload_label_check(call: Call) -> reference_tables.Upload:
    """A closed check of the table's own exams."""
    return reference_tables.check_from_table(call.dataset, call.user, **call.body)


@operation("get_label_check", CHECK_LABELS, returns=LabelCheckSerializer)
def get_label_check(call: Call, check_id: int) -> LabelCheck:
    return _check(call, check_id)


@operation("delete_label_check", CHECK_LABELS)
def delete_label_check(call: Call, check_id: int) -> None:
    """One in which no one has read a report."""
    reading.delete_check(_check(call, check_id), call.user)


@operation("export_sample", EXPORT_SAMPLES, returns="text/csv")
def export_sample(call: Call, check_id: int) -> HttpResponseBase:
    """The reports, and once the check is closed their reference."""
    return sample_download(_check(call, check_id), call.user)


@operation(
    "upload_answers", CHECK_LABELS, body=AnswerTableSerializer, returns=UploadedAnswersSerializer
)
def upload_answers(call: Call, check_id: int) -> reference_tables.Upload:
    """They are stored as your own reading of the drawn reports."""
    return reference_tables.upload_readings(_check(call, check_id), call.user, **call.body)


@operation("close_label_check", CHECK_LABELS, returns=LabelCheckSerializer)
def close_label_check(call: Call, check_id: int) -> LabelCheck:
    reading.close_check(_check(call, check_id), call.user)
    return _check(call, check_id)


@operation("measure_labels", CHECK_LABELS, query=MeasuredQuery, returns=QualitySerializer)
def measure_labels(call: Call, check_id: int) -> Quality:
    return quality_by(_check(call, check_id), _label_set(call))


@operation("measure_sources", CHECK_LABELS, returns=MeasuredSourcesSerializer)
def measure_each_source(call: Call, check_id: int) -> Any:
    """The labels that each source of suggestions would give alone."""
    return {"results": measure_sources(_check(call, check_id))}


@operation("reveal_label_errors", CHECK_LABELS, query=MeasuredQuery, returns=LabelErrorsSerializer)
def reveal_label_errors(call: Call, check_id: int) -> Any:
    """The check is then not independent of any label set that is built afterwards."""
    check = _check(call, check_id)
    label_set = _label_set(call)
    errors.reveal_errors(check, call.user)
    return {"results": errors.explain(errors.errors_of(check, label_set), label_set)}


def _check(call: Call, check_id: int) -> LabelCheck:
    return get_object_or_404(call.dataset.label_checks.select_related("job"), pk=check_id)


def _label_set(call: Call) -> LabelSet:
    if "label_set" in call.query:
        return get_object_or_404(call.dataset.label_sets, pk=call.query["label_set"])
    if label_set := current_label_set(call.dataset):
        return label_set
    raise Refusal("This dataset has no label set to measure yet.")


CHECK = "label-checks/<int:check_id>/"
routes = [
    route("label-checks/", "label-checks", get=list_label_checks, post=draw_label_check),
    route("label-checks/upload/", "upload-label-check", post=upload_label_check),
    route(CHECK, "label-check", get=get_label_check, delete=delete_label_check),
    route(f"{CHECK}sample.csv", "sample", get=export_sample),
    route(f"{CHECK}answers/", "answers", post=upload_answers),
    route(f"{CHECK}close/", "close-label-check", post=close_label_check),
    route(f"{CHECK}figures/", "label-figures", get=measure_labels),
    route(f"{CHECK}sources/", "source-figures", get=measure_each_source),
    route(f"{CHECK}errors/", "label-errors", post=reveal_label_errors),
]
