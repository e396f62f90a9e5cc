"""From the click on Refit to what moved."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.refusal import Refusal
from jobs.models import Job
from training import charts
from training.changes import what_moved
from training.comparison import FEWEST_POSITIVES, compare_runs
from training.permissions import REFIT_RUNS, SEE_TEST_RESULTS
from training.refits import REFIT, request_refit
from training.runs import was_deleted
from training.training_job import TrainedRun
from training.views import after_deletion, finished_run


@require_POST
@requires(REFIT_RUNS)
def refit(request: DatasetRequest, run_id: int) -> HttpResponse:
    if was_deleted(request.dataset, run_id):
        return after_deletion(request, run_id)
    try:
        job = request_refit(get_object_or_404(request.dataset.runs, pk=run_id), request.user)
    except Refusal as refusal:
        messages.info(request, str(refusal))
        return redirect("run", request.dataset.slug, run_id)
    return redirect("refitting", request.dataset.slug, job.pk)


@requires(REFIT_RUNS)
def refitting(request: DatasetRequest, job_id: int) -> HttpResponse:
    """Follows the labels' build, and then hands over to the new run."""
    job = get_object_or_404(request.dataset.jobs, kind=REFIT, pk=job_id)
    if launched := job.result_as(TrainedRun):
        return redirect("run-changes", request.dataset.slug, launched.run)
    shown = job.after if job.after and job.after.state != Job.State.DONE else job
    return render(
        request, "training/refitting.html", {"job": shown, "run_id": job.params["run_id"]}
    )


@requires(SEE_TEST_RESULTS)
def changes_page(request: DatasetRequest, run_id: int) -> HttpResponse:
    if was_deleted(request.dataset, run_id):
        return after_deletion(request, run_id)
    run = get_object_or_404(request.dataset.runs, pk=run_id)
    context: dict[str, object] = {
        "run": run,
        "earlier": run.refit_of,
        "job": run.job,
        "fewest": FEWEST_POSITIVES,
    }
    if run.is_finished and run.refit_of:
        changes = what_moved(run, run.refit_of)
        exams = request.dataset.exams.in_bulk([each.exam_id for each in changes.moved_exams])
        context["changes"] = changes
        context["relabelled"] = [each for each in changes.findings if each.is_relabelled]
        context["others"] = [each for each in changes.findings if not each.is_relabelled]
        context["moved"] = [(exams[each.exam_id], each) for each in changes.moved_exams]
    return render(request, "training/changes.html", context)


@requires(SEE_TEST_RESULTS)
def changes_chart(request: DatasetRequest, run_id: int) -> HttpResponse:
    run = finished_run(request, run_id)
    if run.refit_of is None:
        raise Http404
    return charts.auc_changes(compare_runs(run, run.refit_of).findings)
