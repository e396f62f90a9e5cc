import dataclasses

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, requires
from accounts.models import Role
from common.forms import id_in, refusals_as_errors
from corpus.embargoes import require_visible, withheld_splits
from jobs.dispatch import send
from jobs.models import Job, live_workers
from ml.recipes import Recipe
from training import charts, runs
from training.forms import LaunchForm
from training.models import Run


@requires(Role.ADMIN)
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
        "settings": dataclasses.fields(Recipe),
        "withheld": withheld_splits(request.user, dataset),
    }
    return render(request, "training/dashboard.html", context)


@requires(Role.ADMIN)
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


@requires(Role.ADMIN)
def run_curves(request: DatasetRequest, run_id: int) -> HttpResponse:
    require_visible(request.user, request.dataset, "validation")
    return charts.training_curves(get_object_or_404(request.dataset.runs, pk=run_id).history)


@requires(Role.ADMIN)
def finding_curves(request: DatasetRequest, run_id: int, column: int) -> HttpResponse:
    require_visible(request.user, request.dataset, "test")
    findings = finished_run(request, run_id).results["findings"]
    if column >= len(findings):
        raise Http404
    return charts.finding_curves(findings[column])


def finished_run(request: DatasetRequest, run_id: int) -> Run:
    return get_object_or_404(request.dataset.runs, pk=run_id, job__state=Job.State.DONE)
