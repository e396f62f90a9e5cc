from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from accounts.access import DatasetRequest, requires
from accounts.models import User
from common.referrers import came_from
from common.refusal import Refusal
from jobs import dispatch
from jobs.health import check_health
from jobs.models import Job
from jobs.permissions import MANAGE_JOBS, WATCH_JOBS


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """503 only without the database: people can tag and grade without the rest."""
    found = check_health()
    answer = {
        "status": found.status,
        "database": found.database,
        "broker": found.broker,
        "disk": found.disk,
        "workers": found.workers,
    }
    return JsonResponse(answer, status=200 if found.database else 503)


@requires(MANAGE_JOBS)
def job_list(request: DatasetRequest) -> HttpResponse:
    jobs = request.dataset.jobs.select_related("created_by", "after").defer("result")
    page = Paginator(jobs, 30).get_page(request.GET.get("page"))
    return render(request, "jobs/list.html", {"page": page, "health": check_health()})


@requires(MANAGE_JOBS)
def job_page(request: DatasetRequest, job_id: int) -> HttpResponse:
    return render(request, "jobs/job.html", {"job": _job(request, job_id)})


@requires(WATCH_JOBS)
def job_status(request: DatasetRequest, job_id: int) -> HttpResponse:
    """The progress box that other pages poll. When the job ends, their page reloads."""
    job = _job(request, job_id)
    if not job.is_active:
        return HttpResponseClientRefresh()
    return render(request, "jobs/status.html", {"job": job})


@require_POST
@requires(MANAGE_JOBS)
def cancel_job(request: DatasetRequest, job_id: int) -> HttpResponse:
    return _act(request, dispatch.cancel, job_id)


@require_POST
@requires(MANAGE_JOBS)
def retry_job(request: DatasetRequest, job_id: int) -> HttpResponse:
    return _act(request, dispatch.retry, job_id)


def _act(request: DatasetRequest, action: Callable[[Job, User], None], job_id: int) -> HttpResponse:
    """The job may have moved on since the page was drawn. Its page then says how it stands."""
    try:
        action(_job(request, job_id), request.user)
    except Refusal as refusal:
        messages.info(request, str(refusal))
    return redirect(came_from(request) or reverse("job", args=[request.dataset.slug, job_id]))


def _job(request: DatasetRequest, job_id: int) -> Job:
    return get_object_or_404(request.dataset.jobs, pk=job_id)
