"""Who may open what. Every view under a dataset goes through `requires`."""

import functools
from collections.abc import Callable, Collection
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase

from accounts.models import Dataset, Role, User

View = Callable[..., HttpResponseBase]


class SignedInRequest(HttpRequest):
    user: User


class DatasetRequest(SignedInRequest):
    dataset: Dataset
    roles: set[str]


def datasets_of(user: User) -> QuerySet[Dataset]:
    if user.is_superuser:
        return Dataset.objects.all()
    return Dataset.objects.filter(pk__in=user.memberships.values("dataset"))


def roles_of(user: User, dataset: Dataset) -> set[str]:
    roles = {each.role for each in user.memberships.all() if each.dataset_id == dataset.pk}
    if user.is_superuser or Role.ADMIN in roles:
        roles |= {Role.ADMIN.value, Role.CURATOR.value}
    return roles


def enter(user: User, slug: str, allowed: Collection[Role]) -> tuple[Dataset, set[str]]:
    """The dataset and the user's roles in it. To someone outside it, it does not exist."""
    dataset = Dataset.objects.filter(slug=slug.replace("\0", "?")).first()
    if dataset is None or not (roles := roles_of(user, dataset)):
        raise Http404
    if roles.isdisjoint(allowed):
        names = " or ".join(role.value for role in allowed)
        raise PermissionDenied(f"This needs the {names} role in this dataset.")
    return dataset, roles


def requires(*allowed: Role) -> Callable[[View], View]:
    """Turn the route's `slug` into `request.dataset`, for holders of any of the roles."""

    def decorate(view: View) -> View:
        @functools.wraps(view)
        def checked(plain: SignedInRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            request = cast(DatasetRequest, plain)
            request.dataset, request.roles = enter(plain.user, slug, allowed)
            return view(request, **kwargs)

        return checked

    return decorate
