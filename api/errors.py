"""The one shape of every error."""

import logging
import traceback
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.db import OperationalError
from django.http import Http404
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from common.refusal import Refusal
from jobs.full_disk import NOT_SAVED, is_from_full_disk

CODES = {
    400: "invalid",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "refused",
    415: "unsupported_media_type",
    500: "server_error",
    507: "disk_full",
}
logger = logging.getLogger(__name__)


class ProblemSerializer(serializers.Serializer):
    code = serializers.ChoiceField(list(CODES.values()))
    message = serializers.CharField()
    details = serializers.DictField(
        child=serializers.CharField(), help_text="For `invalid`: the problem with each field."
    )


class ErrorSerializer(serializers.Serializer):
    error = ProblemSerializer()


def error_response(error: Exception, context: Any) -> Response:
    if isinstance(error, Refusal):
        return _problem(Response(status=409), str(error))
    if isinstance(error, SuspiciousOperation):
        return _problem(Response(status=400), "The request is past a limit of size or number.")
    if isinstance(error, Http404):
        return _problem(Response(status=404), "There is no such thing, or none that you may see.")
    if isinstance(error, exceptions.ValidationError):
        details = dict(_flattened(error.detail, []))
        message = " ".join(f"{name}: {problem}" for name, problem in details.items())
        return _problem(Response(status=400), message, details)
    if isinstance(error, OSError | OperationalError) and is_from_full_disk(error):
        return _problem(Response(status=507), NOT_SAVED)
    if known := views.exception_handler(error, context):
        return _problem(known, str(known.data["detail"]))
    # Without the message, which may quote a report.
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s in the API\n%s", type(error).__name__, frames)
    return _problem(Response(status=500), "Readroom failed. Its log shows where.")


def _problem(response: Response, message: str, details: dict[str, str] | None = None) -> Response:
    code = CODES[response.status_code]
    response.data = {"error": {"code": code, "message": _text(message), "details": details or {}}}
    return response


def _flattened(detail: Any, path: list[str]) -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _flattened(inner, [*path, str(name)])
    else:
        name = ".".join(path).replace("non_field_errors", "body")
        yield _text(name), _text(" ".join(map(str, detail)))


def _text(message: str) -> str:
    """What is echoed from a request may hold half of a surrogate pair."""
    return message.encode(errors="replace").decode()
