"""A form that is sent twice, by a double click or by Back and resubmit, acts once.

`{% form_keys %}` gives a form a new key each time it is drawn. A POST with the key and the content
of an earlier one is sent on to where that one led, and never reaches its view.
"""

import contextlib
import hashlib
import json
import time
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from accounts.models import SentForm
from common.referrers import came_from

REMEMBERED_FOR = timedelta(days=7)  # as long as a session lasts
LONGEST_WAIT_SECONDS = 20


class FirstCopyOnly(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Any, *args: Any) -> HttpResponse | None:
        # The API's views are exempt, and parse their bodies themselves, within their own limits.
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        if "form_key" not in request.POST or not request.user.is_authenticated:
            return None
        digest = _digest_of(request)
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while time.monotonic() < deadline:
            try:
                form, is_first = SentForm.objects.get_or_create(digest=digest)
            except OperationalError:
                return None  # The view meets the same fault, where it can be explained.
            if is_first:
                vars(request)["sent_form"] = form
                return None
            if form.led_to:
                messages.info(request, "That was sent twice, and done once.")
                return redirect(form.led_to)
            time.sleep(0.1)
        messages.info(request, "That was sent twice, and the first is still being worked on.")
        return redirect(came_from(request) or "home")

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        form = vars(request).get("sent_form")
        if form is None:
            return response
        led_to = response.get("Location") or vars(request).get("repeats_lead_to")
        # A full disk must not turn the answer to something that was done into an error.
        with contextlib.suppress(OperationalError):
            if led_to and not vars(request).get("was_refused"):
                form.led_to = led_to
                form.save()
            else:
                form.delete()  # Nothing was done, so the same form may be tried again.
        return response


def note_done(request: HttpRequest, repeats_lead_to: str) -> None:
    """For a view that acts and answers with a page. Any other is known by its redirect."""
    vars(request)["repeats_lead_to"] = repeats_lead_to


def forget_old_forms() -> None:
    SentForm.objects.filter(sent_at__lt=timezone.now() - REMEMBERED_FOR).delete()


def _digest_of(request: HttpRequest) -> str:
    """Keyed, because a form may hold a password or a patient's id."""
    fields = [pair for pair in request.POST.lists() if pair[0] != "csrfmiddlewaretoken"]
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            content = hashlib.sha256()
            for chunk in upload.chunks():
                content.update(chunk)
            upload.seek(0)
            files.append((field, upload.name, content.hexdigest()))
    whole = json.dumps([request.user.pk, request.get_full_path(), fields, files])
    return salted_hmac("sent-form", whole, algorithm="sha256").hexdigest()
