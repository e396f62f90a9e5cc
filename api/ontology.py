from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from accounts.models import Role
from api.operations import Call, Id, operation
from curation.models import Finding
from curation.ontology import save_finding, set_fate
from curation.ontology_files import DESCRIBING
from curation.refreshing import request_refresh


class FindingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Finding
        fields = ("id", "key", *DESCRIBING, "merged_into", "is_retired")


class DescriptionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Finding
        fields = DESCRIBING


class FateSerializer(serializers.Serializer):
    merged_into = Id(default=None, allow_null=True)
    is_retired = serializers.BooleanField(default=False)


@operation(Role.CURATOR, returns=FindingSerializer, paged=True)
def list_findings(call: Call) -> Any:
    return call.dataset.findings.all()


@operation(Role.CURATOR, body=DescriptionSerializer, returns=FindingSerializer, status=201)
def add_finding(call: Call) -> Finding:
    return _described(call, Finding(dataset=call.dataset))


@operation(Role.CURATOR, body=DescriptionSerializer, returns=FindingSerializer)
def change_finding(call: Call, finding_id: int) -> Finding:
    """Its key, and so its tags, stay."""
    return _described(call, get_object_or_404(call.dataset.findings, pk=finding_id))


@operation(Role.ADMIN, body=FateSerializer, returns=FindingSerializer)
def set_finding_fate(call: Call, finding_id: int) -> Finding:
    """Merge it or retire it, or with neither bring it back."""
    finding, into = (
        get_object_or_404(call.dataset.findings, pk=finding_id),
        call.body["merged_into"],
    )
    successor = None if into is None else get_object_or_404(call.dataset.findings, pk=into)
    set_fate(finding, call.user, into=successor, retired=call.body["is_retired"])
    request_refresh(call.dataset, call.user)
    return finding


def _described(call: Call, finding: Finding) -> Finding:
    for name, value in call.body.items():
        setattr(finding, name, value)
    save_finding(finding, call.user)
    request_refresh(call.dataset, call.user)
    return finding
