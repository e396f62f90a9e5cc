"""Who may open what. Every view under a dataset goes through `requires`."""

import functools
from collections.abc import Callable
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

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
    roles = set(user.memberships.filter(dataset=dataset).values_list("role", flat=True))
    if user.is_superuser or Role.ADMIN in roles:
        roles |= {Role.ADMIN.value, Role.CURATOR.value}
    return roles


def requires(*allowed: Role) -> Callable[[View], View]:
    """Turn the route's `slug` into `request.dataset`, for holders of any of the roles.

    To someone outside the dataset it does not exist.
    """

    def decorate(view: View) -> View:
        @functools.wraps(view)
        def checked(plain: SignedInRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            dataset = get_object_or_404(datasets_of(plain.user), slug=slug)
            request = cast(DatasetRequest, plain)
            request.dataset, request.roles = dataset, roles_of(plain.user, dataset)
            if request.roles.isdisjoint(allowed):
                names = " or ".join(role.value for role in allowed)
                raise PermissionDenied(f"This page needs the {names} role in this dataset.")
            return view(request, **kwargs)

        return checked

    return decorate
