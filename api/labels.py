from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from accounts.access import enter
from api.jobs import JobSerializer
from api.operations import Call, Id, operations_under, route
from curation.cohorts.exports import cohort_download
from curation.cohorts.permissions import EXPORT_COHORTS
from curation.labels import detailed_exports, label_exports, label_sets, naming
from curation.labels.label_counts import totals_of
from curation.labels.staleness import why_stale
from curation.models import LabelSet
from curation.permissions import (
    BUILD_LABELS,
    DELETE_LABELS,
    DESCRIBE_LABELS,
    EXPORT_LABELS,
    MARK_LABELS_CURRENT,
    SEE_LABELS,
)
from curation.visibility import Visible
from jobs.models import Job

operation = operations_under("labels")


class LabelSetSerializer(serializers.ModelSerializer):
    trust = serializers.CharField(help_text=f"people, suggestions or {LabelSet.READY}")
    exams = serializers.SerializerMethodField(help_text="included, normal and abnormal")
    positives = serializers.SerializerMethodField(help_text="Exams by finding's name.")
    is_current = serializers.SerializerMethodField(
        help_text="The one that is marked, or else the newest. Exams and new runs use it."
    )

    class Meta:
        model = LabelSet
        fields: tuple[str, ...] = (
            "id",
            "name",
            "notes",
            "is_current",
            "is_marked_current",
            *label_sets.OPTIONS,
            "created_at",
            "exams",
            "positives",
        )

    def get_is_current(self, label_set: LabelSet) -> bool:
        context: Any = self.context
        if "current" not in context:
            context["current"] = naming.current_label_set(label_set.dataset)
        return label_set == context["current"]

    def get_exams(self, label_set: LabelSet) -> dict[str, int]:
        totals = totals_of(label_set, self.context["call"].withheld)
        return {"included": totals.exams, "normal": totals.normal, "abnormal": totals.abnormal}

    def get_positives(self, label_set: LabelSet) -> dict[str, int]:
        counts = totals_of(label_set, self.context["call"].withheld).positives
        return {each["name"]: n for each, n in zip(label_set.findings, counts, strict=True)}


class CheckedLabelSetSerializer(LabelSetSerializer):
    stale_after = serializers.SerializerMethodField()

    class Meta(LabelSetSerializer.Meta):
        fields = (*LabelSetSerializer.Meta.fields, "stale_after")

    def get_stale_after(self, label_set: LabelSet) -> list[str]:
        return why_stale(label_set, Visible(self.context["call"].user, label_set.dataset))


class NewLabelSetSerializer(serializers.ModelSerializer):
    class Meta:
        model = LabelSet
        fields = ("name", "notes", *label_sets.OPTIONS)


class LabelSetDescriptionSerializer(serializers.ModelSerializer):
    class Meta:
        model = LabelSet
        fields = ("name", "notes")


class CurrentMarkSerializer(serializers.Serializer):
    is_marked_current = serializers.BooleanField(default=True)


class CohortQuery(serializers.Serializer):
    cohort = Id(required=False, help_text="Only this cohort's exams. It is frozen by that.")


@operation("list_label_sets", SEE_LABELS, returns=LabelSetSerializer, paged=True)
def list_label_sets(call: Call) -> Any:
    return call.dataset.label_sets.all()


@operation(
    "build_label_set", BUILD_LABELS, body=NewLabelSetSerializer, returns=JobSerializer, status=202
)
def build_label_set(call: Call) -> Job:
    """The job's result names the new `label_set`. The same build, if under way, is reused."""
    return label_sets.request_label_set(call.dataset, call.user, **call.body)


@operation("get_label_set", SEE_LABELS, returns=CheckedLabelSetSerializer)
def get_label_set(call: Call, label_set_id: int) -> LabelSet:
    return _label_set(call, label_set_id)


@operation(
    "describe_label_set",
    DESCRIBE_LABELS,
    body=LabelSetDescriptionSerializer,
    returns=LabelSetSerializer,
)
def describe_label_set(call: Call, label_set_id: int) -> LabelSet:
    """What is left out stays as it is."""
    label_set = _label_set(call, label_set_id)
    name = call.body.get("name", label_set.name)
    naming.describe(label_set, call.user, name, call.body.get("notes", label_set.notes))
    return label_set


@operation(
    "mark_label_set_current",
    MARK_LABELS_CURRENT,
    body=CurrentMarkSerializer,
    returns=LabelSetSerializer,
)
def mark_label_set_current(call: Call, label_set_id: int) -> LabelSet:
    """While no set is marked, the newest is the current one."""
    label_set = _label_set(call, label_set_id)
    naming.mark_current(label_set, call.user, call.body["is_marked_current"])
    return label_set


@operation("delete_label_set", DELETE_LABELS)
def delete_label_set(call: Call, label_set_id: int) -> None:
    """Only one that nothing uses. A curator can delete only those that they built."""
    label_sets.delete_unused(_label_set(call, label_set_id), call.user)


@operation("export_labels", EXPORT_LABELS, query=CohortQuery, returns="text/csv")
def export_labels(call: Call, label_set_id: int) -> HttpResponseBase:
    if "cohort" in call.query:
        return _of_cohort(call, label_set_id, "labels.csv")
    return label_exports.labels_download(_label_set(call, label_set_id), call.user)


@operation("export_attributes", EXPORT_LABELS, query=CohortQuery, returns="text/csv")
def export_attributes(call: Call, label_set_id: int) -> HttpResponseBase:
    """Side, size and change, with a row for each positive label."""
    if "cohort" in call.query:
        return _of_cohort(call, label_set_id, "attributes.csv")
    return detailed_exports.attributes_download(_label_set(call, label_set_id), call.user)


@operation("export_chexpert", EXPORT_LABELS, query=CohortQuery, returns="text/csv")
def export_chexpert(call: Call, label_set_id: int) -> HttpResponseBase:
    """CheXpert's 14 columns: 1 is present, -1 uncertain, 0 absent, and empty not mentioned."""
    if "cohort" in call.query:
        return _of_cohort(call, label_set_id, "chexpert.csv")
    return detailed_exports.chexpert_download(_label_set(call, label_set_id), call.user)


@operation("export_datasheet", EXPORT_LABELS, returns="text/markdown")
def export_datasheet(call: Call, label_set_id: int) -> HttpResponseBase:
    return label_exports.datasheet_download(_label_set(call, label_set_id), call.user)


def _of_cohort(call: Call, label_set_id: int, table: str) -> HttpResponseBase:
    enter(call.user, call.dataset.slug, EXPORT_COHORTS)
    cohort = get_object_or_404(call.dataset.cohorts, pk=call.query["cohort"])
    return cohort_download(cohort, call.user, table, _label_set(call, label_set_id))


def _label_set(call: Call, label_set_id: int) -> LabelSet:
    return get_object_or_404(call.dataset.label_sets, pk=label_set_id)


routes = [
    route("label-sets/", "label-sets", get=list_label_sets, post=build_label_set),
    route(
        "label-sets/<int:label_set_id>/",
        "label-set",
        get=get_label_set,
        patch=describe_label_set,
        delete=delete_label_set,
    ),
    route(
        "label-sets/<int:label_set_id>/current/", "current-label-set", put=mark_label_set_current
    ),
    route("label-sets/<int:label_set_id>/labels.csv", "labels", get=export_labels),
    route("label-sets/<int:label_set_id>/attributes.csv", "attributes", get=export_attributes),
    route("label-sets/<int:label_set_id>/chexpert.csv", "chexpert", get=export_chexpert),
    route("label-sets/<int:label_set_id>/datasheet.md", "datasheet", get=export_datasheet),
]
