from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from accounts import members
from accounts.access import datasets_of, roles_of
from accounts.audit import events_for
from accounts.models import AuditEvent, Dataset, Role, User
from accounts.permissions import ENTER_DATASET, MANAGE_PEOPLE, READ_AUDIT_LOG, require_site_admin
from api.operations import Call, operations_under, route
from catalog import datasets
from corpus.inventory import visible_counts
from curation.ontology.ontology_files import SHIPPED

operation = operations_under("datasets")


class DatasetSerializer(serializers.ModelSerializer):
    slug = serializers.CharField(help_text="Its name in addresses.")
    roles = serializers.SerializerMethodField(help_text="Yours.")
    counts = serializers.SerializerMethodField()

    class Meta:
        model = Dataset
        fields = ("id", "slug", "name", "is_synthetic", "created_at", "roles", "counts")

    def get_roles(self, dataset: Dataset) -> list[str]:
        return sorted(roles_of(self.context["call"].user, dataset))

    def get_counts(self, dataset: Dataset) -> dict[str, int]:
        return visible_counts(self.context["call"].user, dataset).model_dump()


class NewDatasetSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    ontology = serializers.ChoiceField(list(SHIPPED), default="textray")


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField()
    roles = serializers.SerializerMethodField()
    link = serializers.SerializerMethodField(help_text="Once, for an account without a password.")

    class Meta:
        model = User
        fields = ("id", "username", "is_simulated", "roles", "link")

    def get_roles(self, user: User) -> list[str]:
        return sorted(roles_of(user, self.context["call"].dataset))

    def get_link(self, user: User) -> str | None:
        return getattr(user, "link", None)


class RolesSerializer(serializers.Serializer):
    roles = serializers.ListField(child=serializers.ChoiceField(Role.values), allow_empty=False)


class NewMemberSerializer(RolesSerializer):
    username = serializers.CharField(max_length=150, validators=[User.username_validator])


class AuditEventSerializer(serializers.ModelSerializer):
    user = serializers.CharField(allow_null=True)

    class Meta:
        model = AuditEvent
        fields = ("id", "created_at", "user", "action", "details")


@operation("list_datasets", returns=DatasetSerializer, paged=True)
def list_datasets(call: Call) -> Any:
    return datasets_of(call.user)


@operation("create_dataset", body=NewDatasetSerializer, returns=DatasetSerializer, status=201)
def create_dataset(call: Call) -> Dataset:
    """For site admins."""
    require_site_admin(call.user)
    return datasets.create_dataset(by=call.user, **call.body)


@operation("get_dataset", ENTER_DATASET, returns=DatasetSerializer)
def get_dataset(call: Call) -> Dataset:
    return call.dataset


@operation("list_members", MANAGE_PEOPLE, returns=MemberSerializer, paged=True)
def list_members(call: Call) -> Any:
    return members.members_of(call.dataset).prefetch_related("memberships")


@operation(
    "add_member", MANAGE_PEOPLE, body=NewMemberSerializer, returns=MemberSerializer, status=201
)
def add_member(call: Call) -> User:
    """An existing account gains the roles. A new one comes with a link that sets its password."""
    user: Any = members.add_member(call.dataset, by=call.user, **call.body)
    if members.gets_first_link(call.user, user):
        site = call.request.build_absolute_uri("/")
        user.link = members.link_for(call.dataset, user, call.user, site)
    return user


@operation("set_roles", MANAGE_PEOPLE, body=RolesSerializer, returns=MemberSerializer)
def set_roles(call: Call, user_id: int) -> User:
    user = _member(call, user_id)
    members.set_roles(call.dataset, user, call.body["roles"], call.user)
    return user


@operation("remove_member", MANAGE_PEOPLE)
def remove_member(call: Call, user_id: int) -> None:
    """Their tags and grades are kept."""
    members.remove_user(call.dataset, _member(call, user_id), call.user)


@operation("list_audit_events", READ_AUDIT_LOG, returns=AuditEventSerializer, paged=True)
def list_audit_events(call: Call) -> Any:
    return events_for(call.user, call.dataset)


def _member(call: Call, user_id: int) -> User:
    return get_object_or_404(members.members_of(call.dataset), pk=user_id)


routes = [
    route("", "dataset", get=get_dataset),
    route("members/", "members", get=list_members, post=add_member),
    route("members/<int:user_id>/", "member", put=set_roles, delete=remove_member),
    route("audit/", "audit", get=list_audit_events),
]
