"""What every operation shares: its permission, validation, paging, and its entry in the schema."""

import functools
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from django.db.models import QuerySet
from django.http import HttpResponseBase, QueryDict
from django.urls import URLPattern, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from accounts.access import Permission, enter
from accounts.models import Dataset, User
from api.errors import ErrorSerializer
from api.parsing import LimitedForm, LimitedJson
from corpus.embargoes import withheld_splits

Shape = type[serializers.Serializer]
Decorator = Callable[[Callable[..., Any]], Callable[..., HttpResponseBase]]


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=2**53, **options)


class PageQuery(serializers.Serializer):
    after = Id(default=0, help_text="The last id of the page before.")
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


@dataclass
class Call:
    request: Request
    user: User
    dataset: Dataset  # only under a dataset's address
    query: dict[str, Any]
    body: dict[str, Any]

    @functools.cached_property
    def withheld(self) -> set[str]:
        return withheld_splits(self.user, self.dataset)


def operations_under(tag: str) -> Callable[..., Decorator]:
    """The decorator for one section of the schema, which generated clients name a class after."""
    return functools.partial(_operation, tag)


def _operation(
    tag: str,
    public_id: str,
    permission: Permission | None = None,
    *,
    returns: Shape | str | None = None,
    query: Shape | None = None,
    body: Shape | None = None,
    paged: bool = False,
    status: int = 200,
) -> Decorator:
    """From a function of a `Call` and its address's parts to a method of a view.

    Generated clients name their methods after `public_id`, so it never changes.
    `returns` is the result's shape, or the media type of a file. A `paged` function returns a
    queryset, or a list of the rows after `after` that is one longer than `limit` if there are more.
    """
    query = query or (PageQuery if paged else None)

    def decorate(function: Callable[..., Any]) -> Callable[..., HttpResponseBase]:
        def method(_: APIView, request: Request, /, **parts: Any) -> HttpResponseBase:
            dataset: Any = None
            if permission:
                dataset = enter(request.user, parts.pop("slug"), permission).dataset
            asked = _validated(query, request.query_params) if query else {}
            given = _validated(body, request.data) if body else {}
            call = Call(request, request.user, dataset, asked, given)
            result = function(call, **parts)
            if isinstance(result, HttpResponseBase):
                return result
            if returns is None or isinstance(returns, str):
                return Response(status=204)
            if paged:
                return Response(_page(call, result, returns))
            return Response(returns(result, context={"call": call}).data, status)

        success: Any
        if returns is None:
            success = {204: None}
        elif isinstance(returns, str):
            success = {(200, returns): OpenApiTypes.BINARY}
        elif paged:
            success = {status: _page_shape(cast(Hashable, returns))}
        else:
            success = {status: returns}
        has_files = body is not None and any(_is_file(field) for field in body().fields.values())
        media_type = "multipart/form-data" if has_files else "application/json"
        needs = f"Needs the role: {permission.role_names}." if permission else ""
        return extend_schema(
            operation_id=public_id,
            summary=public_id.replace("_", " ").capitalize(),
            description=f"{' '.join((function.__doc__ or '').split())} {needs}".strip(),
            tags=[tag],
            parameters=[query] if query else [],
            request={media_type: body} if body else None,
            responses=success | {"default": ErrorSerializer},
        )(method)

    return decorate


class Resource(APIView):
    parser_classes = (LimitedJson, LimitedForm, MultiPartParser)
    metadata_class = None

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # Whatever is asked for, a file comes as itself and the rest as JSON.
        return super().perform_content_negotiation(request, force=True)


def route(address: str, name: str, **methods: Callable[..., HttpResponseBase]) -> URLPattern:
    view: Any = type("Resource", (Resource,), methods)
    return path(address, view.as_view(), name=f"api-{name}")


def _validated(shape: Shape, data: Any) -> dict[str, Any]:
    if isinstance(data, QueryDict):
        data = _as_dict(data, shape)
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    # A misspelt option must not quietly give the default.
    if unknown := sorted(set(data) - set(serializer.fields)):
        raise serializers.ValidationError({unknown[0]: ["There is no such field."]})
    return serializer.validated_data


def _as_dict(form: QueryDict, shape: Shape) -> dict[str, Any]:
    """Given the form itself, DRF would take a missing option for an unticked box."""
    fields = shape().fields
    given: dict[str, Any] = {}
    for name, values in form.lists():
        if isinstance(fields.get(name), serializers.ListField):
            given[name] = values
        elif values[-1] != "":
            given[name] = values[-1]
    return given


def _is_file(field: serializers.Field) -> bool:
    return isinstance(getattr(field, "child", field), serializers.FileField)


def _page(call: Call, rows: QuerySet[Any] | Sequence[Any], shape: Shape) -> dict[str, Any]:
    limit = call.query["limit"]
    following = None
    if isinstance(rows, QuerySet):
        rows = list(rows.filter(pk__gt=call.query["after"]).order_by("pk")[: limit + 1])
    if len(rows) > limit:
        following = replace_query_param(
            call.request.build_absolute_uri(), "after", rows[limit - 1].pk
        )
    return {
        "results": shape(rows[:limit], many=True, context={"call": call}).data,
        "next": following,
    }


@functools.cache
def _page_shape(shape: Any) -> serializers.Serializer:
    fields = {"results": shape(many=True), "next": serializers.URLField(allow_null=True)}
    return inline_serializer(f"{shape.__name__.removesuffix('Serializer')}Page", fields)
