import json
from itertools import chain

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from accounts.access import DatasetRequest, requires
from accounts.audit import audit, events_for
from accounts.models import AuditEvent
from accounts.permissions import READ_AUDIT_LOG
from common.forms import id_in, words_in
from common.spreadsheets import csv_download

PAGE_SIZE = 100


@requires(READ_AUDIT_LOG)
def audit_page(request: DatasetRequest) -> HttpResponse:
    events = _chosen(request)
    if before := id_in(request.GET, "before"):
        events = events.filter(pk__lt=before)
    shown = list(events[: PAGE_SIZE + 1])
    older = shown[PAGE_SIZE - 1].pk if len(shown) > PAGE_SIZE else None
    return render(request, "catalog/audit.html", {"events": shown[:PAGE_SIZE], "older": older})


@requires(READ_AUDIT_LOG)
def audit_csv(request: DatasetRequest) -> HttpResponseBase:
    events = _chosen(request)
    audit(request.user, request.dataset, "audit log exported")
    rows = (
        (each.created_at.isoformat(), str(each.user or ""), each.action, json.dumps(each.details))
        for each in events.iterator(2000)
    )
    return csv_download("audit.csv", chain([("time", "user", "action", "details")], rows))


def _chosen(request: DatasetRequest) -> QuerySet[AuditEvent]:
    events = events_for(request.user, request.dataset)
    for word in words_in(request.GET, "action"):
        events = events.filter(action__icontains=word)
    for name in words_in(request.GET, "user"):
        events = events.filter(user__username__iexact=name)
    return events
