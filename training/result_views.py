"""What can be done with a finished run."""

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from common.forms import id_in
from common.spreadsheets import csv_download
from common.uploads import keep_uploads
from corpus.embargoes import require_visible, visible_exams
from corpus.models import Split
from curation.labels.provenance import OpenLabelSet
from jobs.models import Job
from training import charts
from training.comparison import compare_runs
from training.forms import ScoringForm
from training.heat_maps import heat_map_job
from training.model_cards import model_download
from training.models import Run
from training.new_exams import PREDICT, request_scores
from training.permissions import SCORE_NEW_EXAMS, SEE_HEAT_MAPS, SEE_RUN_RESULTS, SEE_SUSPECT_LABELS
from training.suspects import suspect_labels
from training.views import finished_run

SHOWN_EXAMS = 200


@requires(SEE_RUN_RESULTS)
def compare(request: DatasetRequest, run_id: int) -> HttpResponse:
    first, second = _pair(request, run_id)
    return render(
        request,
        "training/compare.html",
        {"first": first, "second": second, **compare_runs(first, second)},
    )


@requires(SEE_RUN_RESULTS)
def comparison_chart(request: DatasetRequest, run_id: int) -> HttpResponse:
    first, second = _pair(request, run_id)
    return charts.auc_scatter(compare_runs(first, second)["rows"], str(first), str(second))


def _pair(request: DatasetRequest, run_id: int) -> tuple[Run, Run]:
    require_visible(request.user, request.dataset, Split.TEST)
    return finished_run(request, run_id), finished_run(request, id_in(request.GET, "with"))


@requires(SEE_RUN_RESULTS)
def download_model(request: DatasetRequest, run_id: int) -> HttpResponseBase:
    return model_download(finished_run(request, run_id), request.user)


@requires(SEE_HEAT_MAPS)
def heat_page(request: DatasetRequest, run_id: int, exam_id: int) -> HttpResponse:
    run = finished_run(request, run_id)
    exam = get_object_or_404(visible_exams(request.user, request.dataset), pk=exam_id)
    audit(request.user, request.dataset, "exam viewed", exam=exam.pk)
    job = heat_map_job(run, exam, request.user)
    findings = job.result.get("findings", []) if job else []
    context = {
        "run": run,
        "exam": exam,
        "images": job and exam.images.filter(pk__in=job.params["image_ids"]).order_by("view"),
        "job": job,
        "findings": findings,
        "heat": {
            "extent": run.recipe.crop_size / run.recipe.image_size,
            "maps": [each["heat"] for each in findings],
        },
    }
    return render(request, "training/heat.html", context)


@requires(SEE_SUSPECT_LABELS)
def suspects(request: DatasetRequest, run_id: int) -> HttpResponse:
    run = finished_run(request, run_id)
    lists = suspect_labels(run)
    exams = request.dataset.exams.in_bulk([each.exam_id for listed in lists for each in listed])
    decided = OpenLabelSet(run.label_set).sentences(exams)
    missed, made_up = (
        [
            (
                exams[each.exam_id],
                each,
                [d.sentence for d in decided[each.exam_id] if d.gives(each.key)],
            )
            for each in listed
        ]
        for listed in lists
    )
    halves = [
        ("Labelled absent, and probably present", missed),
        ("Labelled present, and very unlikely", made_up),
    ]
    return render(request, "training/suspects.html", {"run": run, "halves": halves})


@requires(SCORE_NEW_EXAMS)
def score_upload(request: DatasetRequest, run_id: int) -> HttpResponse:
    run = finished_run(request, run_id)
    form = ScoringForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        request_scores(run, request.user, keep_uploads(form.files_to_score()))
        return redirect(request.path)
    job = _predictions(request, run.pk).first()
    predictions = list(job.result.get("predictions", {}).items())[:SHOWN_EXAMS] if job else []
    rows = [(exam, sorted(own.items(), key=lambda pair: -pair[1])[:4]) for exam, own in predictions]
    return render(
        request, "training/score.html", {"run": run, "form": form, "job": job, "rows": rows}
    )


@requires(SCORE_NEW_EXAMS)
def predictions_csv(request: DatasetRequest, run_id: int, job_id: int) -> HttpResponseBase:
    job = get_object_or_404(_predictions(request, run_id), pk=job_id, state=Job.State.DONE)
    names = finished_run(request, run_id).finding_names
    rows = [
        [exam, *(own[name] for name in names)] for exam, own in job.result["predictions"].items()
    ]
    audit(request.user, request.dataset, "predictions exported", job=job.pk)
    return csv_download("predictions.csv", [["exam_id", *names], *rows])


def _predictions(request: DatasetRequest, run_id: int) -> QuerySet[Job]:
    return request.dataset.jobs.filter(kind=PREDICT, params__run_id=run_id)
