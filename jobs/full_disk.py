"""Telling a full disk from other errors, and saying so."""

import errno
import shutil

from django.conf import settings
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

NEARLY_FULL_BYTES = 2**20
POSTGRESQL_DISK_FULL = "53100"
NOT_SAVED = "The server's disk is full, so this was not saved. Tell whoever runs this site."


def is_from_full_disk(error: Exception) -> bool:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    if isinstance(error, OperationalError):
        cause = error.__cause__
        if getattr(cause, "sqlite_errorname", "") == "SQLITE_FULL":
            return True
        if getattr(cause, "pgcode", "") == POSTGRESQL_DISK_FULL:
            return True
    # Libraries report a full disk in many other ways.
    return shutil.disk_usage(settings.READROOM_HOME).free < NEARLY_FULL_BYTES


class ExplainFullDisk(MiddlewareMixin):
    """The status is a server error's, so a script keeps its grade or tag and sends it again."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (isinstance(error, OSError | OperationalError) and is_from_full_disk(error)):
            return None
        if request.content_type == "application/json":
            return JsonResponse({"error": NOT_SAVED}, status=507)
        return render(request, "jobs/full_disk.html", {"explanation": NOT_SAVED}, status=507)
