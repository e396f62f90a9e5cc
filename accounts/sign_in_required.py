import math
import time
from typing import Any

from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseRedirect

from common.referrers import came_from

# A key of the session. Django's own expiry would make the cookie outlast the browser.
ENDS_AT = "ends_at"


class SignInRequired(LoginRequiredMiddleware):
    """A form that was sent after its session ended leads back to its page, and says so.

    Django would lead to the form's address, which may take nothing but a POST.
    """

    def process_request(self, request: HttpRequest) -> None:
        if request.session.get(ENDS_AT, math.inf) < time.time():
            logout(request)

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> HttpResponseRedirect:
        if request.method != "POST" or "form_key" not in request.POST:
            return super().handle_no_permission(request, view_func)
        messages.error(request, "You had been signed out, so that was not done. Sign in first.")
        return redirect_to_login(came_from(request) or "/")
