from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import SignedInRequest
from common.refusal import Refusal
from readroom.doctor.checks import site_checks
from readroom.doctor.outcomes import verdict
from readroom.doctor.worker_job import CheckedWorker, latest_check, request_check
from training.stored_features import delete_features, stored_features


def doctor_page(request: SignedInRequest) -> HttpResponse:
    """A POST has the training worker checked."""
    _require_site_admin(request)
    if request.method == "POST":
        try:
            request_check(request.user)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("doctor")
    job = latest_check()
    context: dict[str, object] = {"job": job}
    if job and (worker := job.result_as(CheckedWorker)):
        context |= {"worker": worker, "worker_verdict": verdict(worker.checks)}
    # Polling for the job must not call on the outside services every two seconds.
    if "HX-Request" in request.headers:
        return render(request, "doctor/worker.html", context)
    checks = list(site_checks())
    context |= {"checks": checks, "verdict": verdict(checks)}
    return render(request, "doctor/page.html", context)


def cached_features(request: SignedInRequest) -> HttpResponse:
    _require_site_admin(request)
    if request.method != "POST":
        return render(request, "doctor/features.html", {"caches": stored_features()})
    try:
        delete_features(request.POST.get("delete", ""), request.user)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("cached-features")


def _require_site_admin(request: SignedInRequest) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied("This page is for a site admin.")
