import dataclasses
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.forms import HiddenInput
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, enter, requires
from common.forms import id_in, refusals_as_errors
from common.refusal import Refusal
from curation.labels.naming import current_label_set
from jobs.dispatch import send
from jobs.health import check_health
from jobs.models import Job, live_workers
from ml.presets import PRESETS
from ml.recipes import Recipe
from ml.results import FindingResults
from training import charts, runs
from training.blinding import model_is_visible, require_visible_model
from training.checkpoint_figures import checkpoint_figures, checkpoint_note
from training.estimates import estimate_run
from training.forms import LaunchForm, preset_values, values_of_clone
from training.launch_checks import trains_here
from training.models import Run
from training.overview import overview_of
from training.permissions import ESTIMATE_RUNS, MANAGE_RUNS, SEE_RUNS, SEE_TEST_RESULTS
from training.refits import newer_labels
from training.training_job import seconds_left


@requires(MANAGE_RUNS)
def dashboard(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    form = LaunchForm(dataset, request.POST or None, initial=_initial_choices(request))
    if request.is_blinded:
        form.fields["cohort"].widget = HiddenInput()
    estimate = None
    if form.is_valid():
        with refusals_as_errors(form):
            chosen = form.cleaned_data
            wanted = runs.checked_request(
                chosen["label_set"],
                request.user,
                chosen["preset"],
                form.all_overrides(),
                chosen["queue"],
                chosen["cohort"],
            )
            if "estimate" not in request.POST:
                return _launch(request, wanted)
            enter(request.user, dataset.slug, ESTIMATE_RUNS)
            estimate = estimate_run(wanted)
    listed = dataset.runs.select_related("job", "label_set", "cohort").defer("history")
    context = {
        "form": form,
        "estimate": estimate,
        "trains_here": estimate and trains_here(form.cleaned_data["queue"]),
        "preset_values": preset_values(),
        "page": Paginator(listed, 20).get_page(request.GET.get("page")),
        "workers": live_workers(),
        "health": check_health(),
        "settings": dataclasses.fields(Recipe),
    }
    return render(request, "training/dashboard.html", context)


def _launch(request: DatasetRequest, wanted: runs.RunRequest) -> HttpResponse:
    run, is_new = runs.start(wanted)
    send(run.job)
    if not is_new:
        messages.info(request, "You have launched this run already, so it is the same one.")
    return redirect("run", request.dataset.slug, run.pk)


def _initial_choices(request: DatasetRequest) -> dict[str, Any]:
    dataset, asked = request.dataset, request.GET
    if cloned := dataset.runs.filter(pk=id_in(asked, "clone")).first():
        return values_of_clone(cloned)
    return {
        "label_set": id_in(asked, "label_set") or current_label_set(dataset),
        "cohort": id_in(asked, "cohort") or None,
        "preset": asked["preset"] if asked.get("preset") in PRESETS else "quick",
    }


@requires(SEE_RUNS)
def run_page(request: DatasetRequest, run_id: int) -> HttpResponse:
    if runs.was_deleted(request.dataset, run_id):
        return after_deletion(request, run_id)
    run = get_object_or_404(request.dataset.runs, pk=run_id)
    context = {
        "run": run,
        "job": run.job,
        "can_delete": not runs.why_not_deletable(run),
        "model_is_visible": model_is_visible(request.user, request.dataset),
    }
    if context["model_is_visible"] and run.history and not run.recipe.uses_features:
        context["last_epoch"] = run.epochs[-1]
        context["seconds_left"] = seconds_left(run)
    if run.is_finished and not request.is_blinded:
        results = run.results
        finished = request.dataset.runs.filter(job__state=Job.State.DONE)
        context.update(
            results=results,
            overview=overview_of(results),
            figures=checkpoint_figures(results),
            checkpoint_note=checkpoint_note(results),
            undefined=[each.name for each in results.findings if each.auc is None],
            others=finished.exclude(pk=run.pk).defer("history"),
            model=run.folder.read_model(),
            newer=newer_labels(run, request.user) if run.recipe.uses_features else None,
        )
    return render(request, "training/run.html", context)


@require_POST
@requires(MANAGE_RUNS)
def delete_run(request: DatasetRequest, run_id: int) -> HttpResponse:
    if not runs.was_deleted(request.dataset, run_id):
        try:
            runs.delete_run(get_object_or_404(request.dataset.runs, pk=run_id), request.user)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect("run", request.dataset.slug, run_id)
    return after_deletion(request, run_id)


def after_deletion(request: DatasetRequest, run_id: int) -> HttpResponse:
    messages.info(request, f"Run {run_id} has been deleted.")
    return redirect("runs", request.dataset.slug)


@requires(SEE_RUNS)
def run_curves(request: DatasetRequest, run_id: int) -> HttpResponse:
    require_visible_model(request.user, request.dataset)
    return charts.training_curves(get_object_or_404(request.dataset.runs, pk=run_id).epochs)


@requires(SEE_TEST_RESULTS)
def run_aucs(request: DatasetRequest, run_id: int) -> HttpResponse:
    return charts.auc_by_finding(finished_run(request, run_id).results.findings)


@requires(SEE_TEST_RESULTS)
def finding_page(request: DatasetRequest, run_id: int, column: int) -> HttpResponse:
    run = finished_run(request, run_id)
    row = _finding_results(run, column)
    groups = [
        (group.name, group.exams, group.positives[column], group.aucs[column])
        for group in run.results.subgroups
    ]
    context = {"run": run, "row": row, "column": column, "groups": groups}
    return render(request, "training/finding.html", context)


@requires(SEE_TEST_RESULTS)
def finding_curves(request: DatasetRequest, run_id: int, column: int) -> HttpResponse:
    return charts.finding_curves(_finding_results(finished_run(request, run_id), column))


def _finding_results(run: Run, column: int) -> FindingResults:
    if column >= len(run.results.findings):
        raise Http404
    return run.results.findings[column]


def finished_run(request: DatasetRequest, run_id: int) -> Run:
    return get_object_or_404(request.dataset.runs, pk=run_id, job__state=Job.State.DONE)
