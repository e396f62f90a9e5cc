"""What can be done with a finished run."""

import uuid

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, requires
from accounts.models import Role
from common.forms import id_in
from common.spreadsheets import csv_download
from common.uploads import save_upload
from corpus.embargoes import require_visible
from corpus.models import Split
from jobs.dispatch import create_job, send
from jobs.models import Job
from training.comparison import compare_runs
from training.forms import ScoringForm
from training.new_exams import PREDICT
from training.suspects import suspect_labels
from training.views import finished_run

SHOWN_EXAMS = 200


@requires(Role.ADMIN)
def compare(request: DatasetRequest, run_id: int) -> HttpResponse:
    require_visible(request.user, request.dataset, Split.TEST)
    first, second = finished_run(request, run_id), finished_run(request, id_in(request.GET, "with"))
    return render(
        request,
        "training/compare.html",
        {"first": first, "second": second, **compare_runs(first, second)},
    )


@requires(Role.CURATOR)
def suspects(request: DatasetRequest, run_id: int) -> HttpResponse:
    run = finished_run(request, run_id)
    lists = suspect_labels(run)
    exams = request.dataset.exams.in_bulk([each.exam_id for listed in lists for each in listed])
    missed, made_up = ([(exams[each.exam_id], each) for each in listed] for listed in lists)
    halves = [
        ("Labelled absent, and probably present", missed),
        ("Labelled present, and very unlikely", made_up),
    ]
    return render(request, "training/suspects.html", {"run": run, "halves": halves})


@requires(Role.ADMIN)
def score_upload(request: DatasetRequest, run_id: int) -> HttpResponse:
    run = finished_run(request, run_id)
    # A reader could upload a case that they have been shown.
    require_visible(request.user, request.dataset, *Split.values)
    form = ScoringForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        folder = settings.READROOM_HOME / "uploads" / uuid.uuid4().hex
        path = str(
            save_upload(form.cleaned_data["upload"], folder).relative_to(settings.READROOM_HOME)
        )
        send(create_job(PREDICT, request.dataset, request.user, run_id=run.pk, path=path))
        return redirect(request.path)
    job = _predictions(request, run.pk).first()
    predictions = list(job.result.get("predictions", {}).items())[:SHOWN_EXAMS] if job else []
    rows = [(exam, sorted(own.items(), key=lambda pair: -pair[1])[:4]) for exam, own in predictions]
    return render(
        request, "training/score.html", {"run": run, "form": form, "job": job, "rows": rows}
    )


@requires(Role.ADMIN)
def predictions_csv(request: DatasetRequest, run_id: int, job_id: int) -> HttpResponseBase:
    require_visible(request.user, request.dataset, *Split.values)
    job = get_object_or_404(_predictions(request, run_id), pk=job_id, state=Job.State.DONE)
    names = [finding["name"] for finding in finished_run(request, run_id).label_set.findings]
    rows = [
        [exam, *(own[name] for name in names)] for exam, own in job.result["predictions"].items()
    ]
    return csv_download("predictions.csv", [["exam_id", *names], *rows])


def _predictions(request: DatasetRequest, run_id: int) -> QuerySet[Job]:
    return request.dataset.jobs.filter(kind=PREDICT, params__run_id=run_id)
