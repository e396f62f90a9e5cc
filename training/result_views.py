"""What can be done with a finished run."""

import heapq
from collections import Counter

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from common.bars import largest_counts
from common.forms import id_in, refusals_as_errors
from common.spreadsheets import csv_download
from common.uploads import keep_uploads
from curation.labels.provenance import OpenLabelSet
from jobs.models import Job
from training import charts
from training.blinding import require_visible_model
from training.comparison import compare_runs
from training.forms import ScoringForm
from training.heat_maps import HeatMaps, exam_to_explain, heat_map_job
from training.model_cards import model_download
from training.models import Run
from training.new_exams import ScoredUpload, request_scores, scoring_jobs
from training.permissions import (
    SCORE_NEW_EXAMS,
    SEE_HEAT_MAPS,
    SEE_SUSPECT_LABELS,
    SEE_TEST_RESULTS,
)
from training.runs import was_deleted
from training.suspects import MOST, out_of_fold_run, suspect_labels
from training.views import after_deletion, finished_run

SHOWN_EXAMS = 200
SHOWN_FINDINGS = 4


@requires(SEE_TEST_RESULTS)
def compare(request: DatasetRequest, run_id: int) -> HttpResponse:
    first, second = _pair(request, run_id)
    context = {"first": first, "second": second, "comparison": compare_runs(first, second)}
    return render(request, "training/compare.html", context)


@requires(SEE_TEST_RESULTS)
def comparison_chart(request: DatasetRequest, run_id: int) -> HttpResponse:
    first, second = _pair(request, run_id)
    return charts.auc_scatter(compare_runs(first, second).findings, str(first), str(second))


def _pair(request: DatasetRequest, run_id: int) -> tuple[Run, Run]:
    return finished_run(request, run_id), finished_run(request, id_in(request.GET, "with"))


@requires(SEE_TEST_RESULTS)
def download_model(request: DatasetRequest, run_id: int) -> HttpResponseBase:
    return model_download(finished_run(request, run_id), request.user)


@requires(SEE_HEAT_MAPS)
def heat_page(request: DatasetRequest, run_id: int, exam_id: int) -> HttpResponse:
    """A POST draws them again after a failure."""
    run = finished_run(request, run_id)
    exam = exam_to_explain(run, exam_id, request.user)
    if request.method == "POST":
        heat_map_job(run, exam, request.user, after_failure=True)
        return redirect(request.path)
    audit(request.user, request.dataset, "exam viewed", exam=exam.pk)
    job = heat_map_job(run, exam, request.user)
    context: dict[str, object] = {"run": run, "exam": exam, "job": job}
    if job and (drawn := job.result_as(HeatMaps)):
        context["images"] = exam.images.filter(pk__in=job.params["image_ids"]).order_by("view")
        context["findings"] = drawn.findings
        context["heat"] = {
            "extent": run.recipe.crop_size / run.recipe.image_size,
            "maps": [finding.heat for finding in drawn.findings],
        }
    return render(request, "training/heat.html", context)


@requires(SEE_SUSPECT_LABELS)
def suspects(request: DatasetRequest, run_id: int) -> HttpResponse:
    require_visible_model(request.user, request.dataset)
    run = finished_run(request, run_id)
    found = suspect_labels(run)
    exams = request.dataset.exams.in_bulk([suspect.exam_id for suspect in found.labels])
    decided = OpenLabelSet(run.label_set).sentences(exams)
    rows = []
    for suspect in found.labels:
        giving = [each.sentence for each in decided[suspect.exam_id] if each.gives(suspect.key)]
        rows.append((exams[suspect.exam_id], suspect, giving))
    said_present = sum(suspect.is_present for suspect in found.labels)
    context = {
        "run": run,
        "rows": rows,
        "out_of_fold": found.out_of_fold,
        "is_capped": len(rows) == MOST,
        "said_present": said_present,
        "said_absent": len(rows) - said_present,
        "bars": largest_counts(Counter(suspect.finding for suspect in found.labels).items()),
    }
    if not found.out_of_fold:
        context["better"] = out_of_fold_run(run)
    return render(request, "training/suspects.html", context)


@requires(SCORE_NEW_EXAMS)
def score_upload(request: DatasetRequest, run_id: int) -> HttpResponse:
    if was_deleted(request.dataset, run_id):
        return after_deletion(request, run_id)
    run = finished_run(request, run_id)
    form = ScoringForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_as_errors(form):
            job = request_scores(run, request.user, keep_uploads(form.files_to_score()))
            # The address names the job, so that two open tabs each follow their own upload.
            return redirect(f"{request.path}?job={job.pk}")
    own = scoring_jobs(run).filter(created_by=request.user)
    shown = own.filter(pk=id_in(request.GET, "job")).first() or own.first()
    context: dict[str, object] = {"run": run, "form": form, "job": shown}
    if shown and (scored := shown.result_as(ScoredUpload)):
        context["scored"] = scored
        context["rows"] = [
            (exam, heapq.nlargest(SHOWN_FINDINGS, scores.items(), key=lambda pair: pair[1]))
            for exam, scores in list(scored.predictions.items())[:SHOWN_EXAMS]
        ]
    return render(request, "training/score.html", context)


@requires(SCORE_NEW_EXAMS)
def predictions_csv(request: DatasetRequest, run_id: int, job_id: int) -> HttpResponseBase:
    run = finished_run(request, run_id)
    job = get_object_or_404(scoring_jobs(run), pk=job_id, state=Job.State.DONE)
    names = run.finding_names
    rows: list[list[object]] = [["exam_id", *names]]
    for exam, scores in ScoredUpload.model_validate(job.result).predictions.items():
        rows.append([exam, *(scores[name] for name in names)])
    audit(request.user, request.dataset, "predictions exported", job=job.pk)
    return csv_download("predictions.csv", rows)
