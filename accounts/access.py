"""Checking permissions. Each package lists its own in a `permissions` module.

Every page under a dataset goes through `requires`, and every API operation through `enter`.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase

from accounts.models import Dataset, Role, User

View = Callable[..., HttpResponseBase]


class SignedInRequest(HttpRequest):
    user: User


class DatasetRequest(SignedInRequest):
    dataset: Dataset
    roles: set[str]
    is_blinded: bool


@dataclass(frozen=True)
class Permission:
    """Who may do one kind of thing, on a page and through the API alike.

    It is closed to a reader of an open study, unless it says that all its queries leave out what
    is withheld from them (see `corpus.embargoes`).
    """

    roles: Sequence[Role]
    open_while_blinded: bool = False

    @property
    def role_names(self) -> str:
        return " or ".join(role.value for role in self.roles)


class Visit(NamedTuple):
    dataset: Dataset
    roles: set[str]
    is_blinded: bool


def datasets_of(user: User) -> QuerySet[Dataset]:
    if user.is_superuser:
        return Dataset.objects.all()
    return Dataset.objects.filter(pk__in=user.memberships.values("dataset"))


def roles_of(user: User, dataset: Dataset) -> set[str]:
    roles = {each.role for each in user.memberships.all() if each.dataset_id == dataset.pk}
    if user.is_superuser or Role.ADMIN in roles:
        roles |= {Role.ADMIN.value, Role.CURATOR.value}
    return roles


def enter(user: User, slug: str, permission: Permission) -> Visit:
    """To someone outside a dataset, it does not exist."""
    embargoes = Dataset.objects.filter(pk=OuterRef("pk"), embargoes__user=user)
    named = Dataset.objects.filter(slug=slug.replace("\0", "?"))
    dataset = named.annotate(is_blinded=Exists(embargoes)).first()
    if dataset is None or not (roles := roles_of(user, dataset)):
        raise Http404
    if roles.isdisjoint(permission.roles):
        raise PermissionDenied(f"This needs the {permission.role_names} role in this dataset.")
    if dataset.is_blinded and not permission.open_while_blinded:
        raise PermissionDenied(
            "You are a reader in an open study, and this could tell you about its cases. "
            "It is withheld from you until the study closes."
        )
    return Visit(dataset, roles, dataset.is_blinded)


def requires(permission: Permission) -> Callable[[View], View]:
    """Turn the route's `slug` into `request.dataset`, for those who have the permission."""

    def decorate(view: View) -> View:
        @functools.wraps(view)
        def checked(plain: SignedInRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            request = cast(DatasetRequest, plain)
            request.dataset, request.roles, request.is_blinded = enter(plain.user, slug, permission)
            return view(request, **kwargs)

        return checked

    return decorate
