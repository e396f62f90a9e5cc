from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from api.exams import ExamSerializer
from api.jobs import JobSerializer
from api.operations import Call, Id, operations_under, route
from catalog.cohort_overlap import overlaps_of
from corpus.attributes import attribute_summaries
from corpus.models import Exam, Split
from curation.cohorts import defining
from curation.cohorts.criteria import checked_criteria
from curation.cohorts.exports import CSV, PARQUET, PARQUET_TYPE, cohort_download
from curation.cohorts.id_lists import EXAMS, MAX_IDS, PATIENTS, IdList, match_ids
from curation.cohorts.members import exam_ids
from curation.cohorts.models import Cohort
from curation.cohorts.permissions import (
    DEFINE_COHORTS,
    EXPORT_COHORTS,
    SEE_COHORTS,
    SEE_OVERLAP_WITH_RUNS,
)
from curation.models import LabelSet

operation = operations_under("cohorts")
WORDS = "Whole words or phrases. A * stands for the rest of a word."


def _texts(help_text: str | None = None) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, help_text=help_text)


def _choice(*values: str, help_text: str | None = None) -> serializers.ChoiceField:
    return serializers.ChoiceField(values, required=False, allow_blank=True, help_text=help_text)


class Strict(serializers.Serializer):
    """A misspelt criterion must not quietly select every exam."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := sorted(data.keys() - self.fields.keys())):
            raise serializers.ValidationError({unknown[0]: ["There is no such field."]})
        return super().to_internal_value(data)


class AttributeCriterionSerializer(Strict):
    """Letter case does not count."""

    name = serializers.CharField()
    one_of = _texts()
    none_of = _texts()
    at_least = serializers.FloatField(required=False, allow_null=True)
    at_most = serializers.FloatField(required=False, allow_null=True)


class CriteriaSerializer(Strict):
    """Ranges include their ends. An exam of which the answer is not known is left out."""

    date_from = serializers.DateField(required=False, allow_null=True)
    date_to = serializers.DateField(required=False, allow_null=True)
    age_from = serializers.IntegerField(required=False, allow_null=True)
    age_to = serializers.IntegerField(required=False, allow_null=True)
    sexes = _texts("F, M or O.")
    splits = serializers.ListField(child=serializers.ChoiceField(Split.values), required=False)
    frontal = _choice("any", "PA", "AP", "none")
    lateral = _choice("any", "none")
    attributes = AttributeCriterionSerializer(many=True, required=False)
    labels = _choice("any", "normal", "abnormal")
    any_findings = _texts("Keys or names, as are the next two.")
    all_findings = _texts()
    no_findings = _texts()
    any_words = _texts(WORDS)
    all_words = _texts(WORDS)
    no_words = _texts(WORDS)
    listed = serializers.ChoiceField(
        ["only", "except"], required=False, help_text="What to do with those in `ids`."
    )
    per_patient = _choice("first", "latest", "random", help_text="Keeps one exam of each.")
    sample = serializers.IntegerField(required=False, allow_null=True)
    seed = serializers.IntegerField(required=False, allow_null=True)


class CohortStepSerializer(serializers.Serializer):
    text = serializers.CharField()
    exams = serializers.IntegerField(help_text="What is left after this step.")
    patients = serializers.IntegerField()
    left_out = serializers.IntegerField()
    unknown = serializers.IntegerField(help_text="Those left out because it could not be told.")


class MakeupSerializer(serializers.Serializer):
    exams = serializers.IntegerField()
    patients = serializers.IntegerField()
    splits = serializers.DictField(child=serializers.IntegerField())
    sexes = serializers.DictField(child=serializers.IntegerField())
    age_quartiles = serializers.ListField(child=serializers.FloatField())
    without_age = serializers.IntegerField()
    first_date = serializers.DateField(allow_null=True)
    last_date = serializers.DateField(allow_null=True)
    without_date = serializers.IntegerField()


class CohortSerializer(serializers.ModelSerializer):
    criteria = CriteriaSerializer()
    job = JobSerializer(help_text="It selects the exams. Until it is done, every count is 0.")
    flow = CohortStepSerializer(many=True)
    makeup = MakeupSerializer()

    class Meta:
        model = Cohort
        fields: tuple[str, ...] = (
            "id",
            "name",
            "notes",
            "criteria",
            "label_set",
            "listed_ids",
            "unmatched_ids",
            "job",
            "selected_at",
            "frozen_at",
            "flow",
            "makeup",
        )


class SavedCohortSerializer(CohortSerializer):
    unmatched = serializers.SerializerMethodField(help_text="Those of `ids` that name nothing.")

    class Meta(CohortSerializer.Meta):
        fields = (*CohortSerializer.Meta.fields, "unmatched")

    def get_unmatched(self, _: Cohort) -> list[str]:
        listed = self.context["call"].body.get("ids")
        return listed.unmatched if listed else []


class CohortChangeSerializer(serializers.Serializer):
    name = serializers.CharField(required=False)
    notes = serializers.CharField(required=False, allow_blank=True)
    criteria = CriteriaSerializer(required=False, help_text="They replace all earlier ones.")
    label_set = Id(required=False, help_text="For criteria on labels; by default the current one.")
    ids = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        allow_null=True,
        max_length=MAX_IDS,
        help_text="Exam ids, accession numbers or study UIDs; or patients' ids. Null is no list.",
    )
    ids_of = serializers.ChoiceField([EXAMS, PATIENTS], default=EXAMS)


class NewCohortSerializer(CohortChangeSerializer):
    name = serializers.CharField()
    like = Id(required=False, help_text="A cohort to copy whatever is not given from.")


class ManifestQuery(serializers.Serializer):
    label_set = Id(required=False, help_text="By default the cohort's own, or the current one.")


class ExamAttributeSerializer(serializers.Serializer):
    name = serializers.CharField()
    exams = serializers.IntegerField()
    values = serializers.IntegerField(help_text="How many different ones there are.")
    commonest = serializers.DictField(child=serializers.IntegerField(), help_text="Exams by value.")
    is_numeric = serializers.BooleanField()


class ExamAttributesSerializer(serializers.Serializer):
    results = ExamAttributeSerializer(many=True)


class RunOverlapSerializer(serializers.Serializer):
    run = serializers.IntegerField(source="run.pk")
    trained_on = serializers.IntegerField(help_text="How many of the cohort's patients.")
    tuned_on = serializers.IntegerField(help_text="Those in the run's validation split.")


class RunOverlapsSerializer(serializers.Serializer):
    results = RunOverlapSerializer(many=True)


@operation("list_exam_attributes", SEE_COHORTS, returns=ExamAttributesSerializer)
def list_exam_attributes(call: Call) -> Any:
    """Those that imports brought, such as site, scanner or ward."""
    return {"results": attribute_summaries(call.dataset)}


@operation("list_cohorts", SEE_COHORTS, returns=CohortSerializer, paged=True)
def list_cohorts(call: Call) -> Any:
    return call.dataset.cohorts.select_related("job")


@operation(
    "create_cohort",
    DEFINE_COHORTS,
    body=NewCohortSerializer,
    returns=SavedCohortSerializer,
    status=202,
)
def create_cohort(call: Call) -> Cohort:
    """The same request twice gives the same cohort."""
    like = _cohort(call, call.body["like"]) if "like" in call.body else None
    cohort = defining.create_cohort(call.dataset, call.user, _definition(call, like))
    return _cohort(call, cohort.pk)


@operation("get_cohort", SEE_COHORTS, returns=CohortSerializer)
def get_cohort(call: Call, cohort_id: int) -> Cohort:
    return _cohort(call, cohort_id)


@operation(
    "change_cohort", DEFINE_COHORTS, body=CohortChangeSerializer, returns=SavedCohortSerializer
)
def change_cohort(call: Call, cohort_id: int) -> Cohort:
    """What is left out stays as it is. A frozen cohort takes only another name or note."""
    cohort = _cohort(call, cohort_id)
    seen = defining.version_of_cohort(cohort)
    defining.change_cohort(cohort, call.user, _definition(call, cohort), seen)
    return _cohort(call, cohort_id)


@operation("select_cohort_again", DEFINE_COHORTS, returns=CohortSerializer, status=202)
def select_cohort_again(call: Call, cohort_id: int) -> Cohort:
    """From today's exams, if they have changed and it is not frozen."""
    defining.select_again(_cohort(call, cohort_id), call.user)
    return _cohort(call, cohort_id)


@operation("delete_cohort", DEFINE_COHORTS)
def delete_cohort(call: Call, cohort_id: int) -> None:
    """Only one that nothing uses. A curator can delete only those that they made."""
    defining.delete_cohort(_cohort(call, cohort_id), call.user)


@operation("list_cohort_exams", SEE_COHORTS, returns=ExamSerializer, paged=True)
def list_cohort_exams(call: Call, cohort_id: int) -> Any:
    ids = exam_ids(_cohort(call, cohort_id))
    wanted = ids[ids > call.query["after"]][: call.query["limit"] + 1].tolist()
    return Exam.objects.filter(pk__in=wanted).select_related("patient").prefetch_related("images")


@operation("list_cohort_overlaps", SEE_OVERLAP_WITH_RUNS, returns=RunOverlapsSerializer)
def list_cohort_overlaps(call: Call, cohort_id: int) -> Any:
    """Those of the ten newest finished runs that have seen any of its patients."""
    return {"results": overlaps_of(_cohort(call, cohort_id))}


@operation("export_manifest_csv", EXPORT_COHORTS, query=ManifestQuery, returns="text/csv")
def export_manifest_csv(call: Call, cohort_id: int) -> HttpResponseBase:
    """A row for each exam, with images, attributes, labels and split. It freezes the cohort."""
    return cohort_download(_cohort(call, cohort_id), call.user, CSV, _label_set(call, call.query))


@operation("export_manifest_parquet", EXPORT_COHORTS, query=ManifestQuery, returns=PARQUET_TYPE)
def export_manifest_parquet(call: Call, cohort_id: int) -> HttpResponseBase:
    """The same table as the CSV, with types. It freezes the cohort."""
    cohort = _cohort(call, cohort_id)
    return cohort_download(cohort, call.user, PARQUET, _label_set(call, call.query))


def _cohort(call: Call, cohort_id: int) -> Cohort:
    return get_object_or_404(call.dataset.cohorts.select_related("job"), pk=cohort_id)


def _label_set(call: Call, given: dict[str, Any]) -> LabelSet | None:
    if "label_set" not in given:
        return None
    return get_object_or_404(call.dataset.label_sets, pk=given["label_set"])


def _definition(call: Call, like: Cohort | None) -> defining.Definition:
    body = call.body
    base = defining.definition_of(like) if like else defining.Definition(body["name"])
    listed: IdList | Cohort | None = base.listed
    if "ids" in body:
        if body["ids"] is not None:  # The answer reads it from the body.
            body["ids"] = match_ids(call.dataset, body["ids"], body["ids_of"])
        listed = body["ids"]
    return defining.Definition(
        name=body.get("name", base.name),
        criteria=checked_criteria(body["criteria"]) if "criteria" in body else base.criteria,
        notes=body.get("notes", base.notes),
        label_set=_label_set(call, body) or base.label_set,
        listed=listed,
    )


COHORT = "cohorts/<int:cohort_id>/"
routes = [
    route("exam-attributes/", "exam-attributes", get=list_exam_attributes),
    route("cohorts/", "cohorts", get=list_cohorts, post=create_cohort),
    route(COHORT, "cohort", get=get_cohort, patch=change_cohort, delete=delete_cohort),
    route(f"{COHORT}select/", "select-cohort", post=select_cohort_again),
    route(f"{COHORT}exams/", "cohort-exams", get=list_cohort_exams),
    route(f"{COHORT}overlap/", "cohort-overlap", get=list_cohort_overlaps),
    route(f"{COHORT}manifest.csv", "manifest-csv", get=export_manifest_csv),
    route(f"{COHORT}manifest.parquet", "manifest-parquet", get=export_manifest_parquet),
]
