import dataclasses
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, requires
from common.forms import id_in, refusals_as_errors
from corpus.embargoes import require_visible, withheld_splits
from jobs.dispatch import send
from jobs.health import check_health
from jobs.models import Job, live_workers
from ml.recipes import Recipe
from training import charts, runs
from training.forms import LaunchForm
from training.models import Run
from training.permissions import MANAGE_RUNS, SEE_RUN_RESULTS


@requires(MANAGE_RUNS)
def dashboard(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    cloned = dataset.runs.filter(pk=id_in(request.GET, "clone")).first()
    initial = cloned and {
        "label_set": cloned.label_set,
        "preset": cloned.preset,
        "overrides": "\n".join(f"{key}={value}" for key, value in cloned.overrides.items()),
        "queue": cloned.job.queue,
    }
    form = LaunchForm(dataset, request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_as_errors(form):
            chosen = form.cleaned_data
            chosen["overrides"] = runs.parse_overrides(chosen["overrides"].splitlines())
            run = runs.create_run(by=request.user, **chosen)
            send(run.job)
            return redirect("run", dataset.slug, run.pk)
    context = {
        "form": form,
        "page": Paginator(dataset.runs.select_related("job", "label_set"), 20).get_page(
            request.GET.get("page")
        ),
        "workers": live_workers(),
        "health": check_health(),
        "settings": dataclasses.fields(Recipe),
        "withheld": withheld_splits(request.user, dataset),
    }
    return render(request, "training/dashboard.html", context)


@requires(SEE_RUN_RESULTS)
def run_page(request: DatasetRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(request.dataset.runs, pk=run_id)
    withheld = withheld_splits(request.user, request.dataset)
    context = {
        "run": run,
        "job": run.job,
        "withheld": withheld,
        "seconds_left": runs.seconds_left(run),
    }
    if run.is_finished and "test" not in withheld:
        findings = [
            {**each, "column": column} for column, each in enumerate(run.results["findings"])
        ]
        context |= {
            "results": run.results,
            "measured": [each for each in findings if each["auc"] is not None],
            "undefined": [each["name"] for each in findings if each["auc"] is None],
            "others": request.dataset.runs.filter(job__state=Job.State.DONE).exclude(pk=run.pk),
            "model": run.folder.read_model(),
        }
    return render(request, "training/run.html", context)


@requires(SEE_RUN_RESULTS)
def run_curves(request: DatasetRequest, run_id: int) -> HttpResponse:
    require_visible(request.user, request.dataset, "validation")
    return charts.training_curves(get_object_or_404(request.dataset.runs, pk=run_id).history)


@requires(SEE_RUN_RESULTS)
def finding_page(request: DatasetRequest, run_id: int, column: int) -> HttpResponse:
    run = finished_run(request, run_id)
    row = _finding_results(request, run, column)
    groups = [
        (group["name"], group["exams"], group["positives"][column], group["aucs"][column])
        for group in run.results["subgroups"]
    ]
    context = {"run": run, "row": row, "column": column, "groups": groups}
    return render(request, "training/finding.html", context)


@requires(SEE_RUN_RESULTS)
def finding_curves(request: DatasetRequest, run_id: int, column: int) -> HttpResponse:
    return charts.finding_curves(_finding_results(request, finished_run(request, run_id), column))


def _finding_results(request: DatasetRequest, run: Run, column: int) -> dict[str, Any]:
    require_visible(request.user, request.dataset, "test")
    if column >= len(run.results["findings"]):
        raise Http404
    return run.results["findings"][column]


def finished_run(request: DatasetRequest, run_id: int) -> Run:
    return get_object_or_404(request.dataset.runs, pk=run_id, job__state=Job.State.DONE)
