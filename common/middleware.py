from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin

from common.referrers import came_from
from common.refusal import Refusal

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
GONE = "Nothing was done, because that has been deleted or removed since you opened the page."


class SecurityHeaders(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        # Reading rooms share computers: a report must not outlive a sign-out in the cache.
        response.headers.setdefault("Cache-Control", "no-store")
        return response


class SameUserOnly(MiddlewareMixin):
    """A page names the user that it was drawn for, in everything that its script sends.

    Answers can wait in a browser while someone else signs in there. They are not that person's.
    """

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        drawn_for = request.headers.get("Readroom-User")
        if drawn_for and request.user.is_authenticated and drawn_for != str(request.user.pk):
            return JsonResponse({"error": "Someone else is signed in now."}, status=409)
        return None


class ShowRefusals(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Http404) and _is_from_a_form(request):
            vars(request)["was_refused"] = True
            messages.error(request, GONE)
            # The form's own page may have gone with its object.
            dataset = getattr(request, "dataset", None)
            return redirect("dataset", dataset.slug) if dataset else redirect("home")
        if not isinstance(error, Refusal):
            return None
        vars(request)["was_refused"] = True
        if request.content_type == "application/json":
            return JsonResponse({"error": str(error)}, status=400)
        if request.method == "POST" and came_from(request):
            messages.error(request, str(error))
            return redirect(came_from(request))
        return render(request, "400.html", {"exception": error}, status=400)


def _is_from_a_form(request: HttpRequest) -> bool:
    return request.method == "POST" and "form_key" in request.POST
