"""The OpenAPI schema, and a page that shows it without anything from outside."""

from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView
from rest_framework.request import Request
from rest_framework.response import Response

from api.operations import Resource
from common.middleware import CONTENT_SECURITY_POLICY

# Swagger UI sets styles in its markup, and its icons are data addresses.
PAGE_POLICY = f"{CONTENT_SECURITY_POLICY}; style-src 'self' 'unsafe-inline'; img-src 'self' data:"

schema = SpectacularJSONAPIView.as_view()


class Docs(SpectacularSwaggerSplitView):
    url_name = "api-schema"

    def finalize_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().finalize_response(*args, **kwargs)
        response["Content-Security-Policy"] = PAGE_POLICY
        return response


@extend_schema(exclude=True)
class NoSuchRoute(Resource):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        raise Http404
