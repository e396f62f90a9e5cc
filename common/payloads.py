"""The JSON that the pages' own scripts post."""

from typing import TypeVar

from django.http import HttpRequest
from pydantic import BaseModel, ValidationError

from common.refusal import Refusal

Payload = TypeVar("Payload", bound=BaseModel)


def parse_payload(request: HttpRequest, shape: type[Payload]) -> Payload:
    if request.content_type != "application/json":
        raise Refusal("This address takes JSON.")
    try:
        return shape.model_validate_json(request.body)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(str(part) for part in first["loc"]) or "The request"
        raise Refusal(f"{where}: {first['msg']}.") from None
