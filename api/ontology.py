from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from api.operations import Call, Id, operations_under, route
from curation.models import Finding, FindingVersion
from curation.ontology.findings import DESCRIBING, Ontology, merge_or_retire, save_finding
from curation.permissions import DESCRIBE_FINDINGS, MERGE_OR_RETIRE_FINDINGS
from curation.refresh_requests import request_refresh

operation = operations_under("ontology")


class FindingSerializer(serializers.ModelSerializer):
    merged_findings = serializers.SerializerMethodField(
        help_text="The keys of those merged into it. They are retired and restored with it."
    )

    class Meta:
        model = Finding
        fields = ("id", "key", *DESCRIBING, "merged_into", "is_retired", "merged_findings")

    def get_merged_findings(self, finding: Finding) -> list[str]:
        context: Any = self.context
        if "ontology" not in context:
            context["ontology"] = Ontology(finding.dataset)
        return [each.key for each in context["ontology"].merged_into(finding)]


class FindingVersionSerializer(serializers.ModelSerializer):
    replaced_by = serializers.CharField(allow_null=True)

    class Meta:
        model = FindingVersion
        fields = ("id", *DESCRIBING, "merged_into", "is_retired", "replaced_by", "replaced_at")


class DescriptionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Finding
        fields = DESCRIBING


@extend_schema_serializer(component_name="Fate")
class MergeOrRetireSerializer(serializers.Serializer):
    merged_into = Id(default=None, allow_null=True)
    is_retired = serializers.BooleanField(default=False)


@operation("list_findings", DESCRIBE_FINDINGS, returns=FindingSerializer, paged=True)
def list_findings(call: Call) -> Any:
    return call.dataset.findings.all()


@operation(
    "add_finding",
    DESCRIBE_FINDINGS,
    body=DescriptionSerializer,
    returns=FindingSerializer,
    status=201,
)
def add_finding(call: Call) -> Finding:
    return _described(call, Finding(dataset=call.dataset))


@operation(
    "change_finding", DESCRIBE_FINDINGS, body=DescriptionSerializer, returns=FindingSerializer
)
def change_finding(call: Call, finding_id: int) -> Finding:
    """Its key, and so its tags, stay."""
    return _described(call, get_object_or_404(call.dataset.findings, pk=finding_id))


@operation(
    "set_finding_fate",
    MERGE_OR_RETIRE_FINDINGS,
    body=MergeOrRetireSerializer,
    returns=FindingSerializer,
)
def merge_or_retire_finding(call: Call, finding_id: int) -> Finding:
    """Merge it or retire it, or with neither bring it back."""
    finding = get_object_or_404(call.dataset.findings, pk=finding_id)
    into = call.body["merged_into"]
    successor = None if into is None else get_object_or_404(call.dataset.findings, pk=into)
    merge_or_retire(finding, call.user, into=successor, retired=call.body["is_retired"])
    request_refresh(call.dataset, call.user)
    return finding


@operation("list_finding_versions", DESCRIBE_FINDINGS, returns=FindingVersionSerializer, paged=True)
def list_finding_versions(call: Call, finding_id: int) -> Any:
    """What edits, merges and imports have replaced. To bring one back, put its values."""
    finding = get_object_or_404(call.dataset.findings, pk=finding_id)
    return finding.versions.select_related("replaced_by")


def _described(call: Call, finding: Finding) -> Finding:
    for name, value in call.body.items():
        setattr(finding, name, value)
    save_finding(finding, call.user)
    request_refresh(call.dataset, call.user)
    return finding


routes = [
    route("findings/", "findings", get=list_findings, post=add_finding),
    route("findings/<int:finding_id>/", "finding", put=change_finding),
    route("findings/<int:finding_id>/versions/", "finding-versions", get=list_finding_versions),
    route("findings/<int:finding_id>/fate/", "fate", put=merge_or_retire_finding),
]
