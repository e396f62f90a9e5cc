"""Tables, figures and exports: of one closed study, of all, or of an uploaded file."""

import platform
from importlib import metadata

from django.conf import settings
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from common.forms import id_in, ids_in
from common.refusal import Refusal
from common.spreadsheets import csv_download
from common.uploads import on_disk
from corpus.embargoes import withheld_splits
from review import charts, references, studies, tables
from review.analysis import ANALYSE_FILE, request_file_analysis
from review.blinding import disclose_results
from review.forms import GradeFileForm, ReferenceForm, finished_runs
from review.models import Study
from review.permissions import SEE_STUDY_RESULTS, SET_REFERENCES
from review.views.design import any_study, study_context


def _closed_study(request: DatasetRequest, study_id: int) -> Study:
    return disclose_results(request.user, any_study(request, study_id))


def _results(
    request: DatasetRequest, study_id: int | None = None, job_id: int | None = None
) -> list[tables.Result]:
    if job_id:
        result = get_object_or_404(request.dataset.jobs, pk=job_id, kind=ANALYSE_FILE).result
        return [{"finding": "", **result}] if "mrmc" in result else result.get("agreement", [])
    if study_id:
        return tables.results_of([_closed_study(request, study_id)])
    closed = request.dataset.studies.filter(state=Study.State.CLOSED)
    return tables.results_of(
        list(closed.exclude(split__in=withheld_splits(request.user, request.dataset)))
    )


@requires(SEE_STUDY_RESULTS)
def agreement_page(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    form = GradeFileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        job = request_file_analysis(dataset, request.user, **form.cleaned_data)
        return redirect("file-results", dataset.slug, job.pk)
    context = {
        "form": form,
        "files": dataset.jobs.filter(kind=ANALYSE_FILE)[:20],
        "withheld": withheld_splits(request.user, dataset),
        "name_studies": True,
    }
    return render(
        request, "review/agreement.html", context | tables.tables_context(_results(request))
    )


@requires(SEE_STUDY_RESULTS)
def study_results(request: DatasetRequest, study_id: int) -> HttpResponse:
    study = _closed_study(request, study_id)
    compared = [study.run_id, *study.post_hoc_runs.values_list("pk", flat=True)]
    versions = {name: metadata.version(name) for name in ("numpy", "scipy")}
    context = {
        "reference_form": ReferenceForm(),
        "other_runs": [run for run in finished_runs(request.dataset) if run.pk not in compared],
        "versions": {
            "Readroom": settings.READROOM_VERSION,
            "Python": platform.python_version(),
            **versions,
        },
        **study_context(study),
        **tables.tables_context(tables.results_of([study])),
    }
    return render(request, "review/results.html", context)


@requires(SEE_STUDY_RESULTS)
def file_results(request: DatasetRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(request.dataset.jobs, pk=job_id, kind=ANALYSE_FILE)
    context = {"job": job, **tables.tables_context(job.result.get("agreement", []))}
    return render(request, "review/file_results.html", context)


@requires(SEE_STUDY_RESULTS)
def table_csv(request: DatasetRequest, table: str, **which: int) -> HttpResponseBase:
    if table not in tables.COLUMNS:
        raise Http404
    rows = tables.table_rows(_results(request, **which), table)
    audit(request.user, request.dataset, "results exported", table=table, **which)
    return csv_download(f"{table}.csv", rows)


@requires(SEE_STUDY_RESULTS)
def forest_plot(request: DatasetRequest, **which: int) -> HttpResponse:
    return charts.forest_plot(_results(request, **which), name_studies=not which)


@requires(SEE_STUDY_RESULTS)
def readers_on_roc(request: DatasetRequest, study_id: int, number: int) -> HttpResponse:
    results = _results(request, study_id)
    if number >= len(results):
        raise Http404
    return charts.readers_on_roc(results[number])


@requires(SEE_STUDY_RESULTS)
def grades_csv(request: DatasetRequest, study_id: int) -> HttpResponseBase:
    return tables.grades_download(any_study(request, study_id), request.user)


@require_POST
@requires(SET_REFERENCES)
def upload_reference(request: DatasetRequest, study_id: int) -> HttpResponse:
    study, form = _closed_study(request, study_id), ReferenceForm(request.POST, request.FILES)
    if not form.is_valid():
        raise Refusal(str(form.errors["file"][0]))
    with on_disk(form.cleaned_data["file"]) as path:
        references.upload_reference(study, request.user, path)
    return redirect("study-results", request.dataset.slug, study.pk)


@requires(SET_REFERENCES)
def adjudicate(request: DatasetRequest, study_id: int) -> HttpResponse:
    study = _closed_study(request, study_id)
    disputed = [
        (o, grades)
        for o, grades, unanimous in references.readers_answers(study)
        if unanimous is None
    ]
    if request.method != "POST":
        return render(request, "review/adjudicate.html", {"study": study, "disputed": disputed})
    choices = {opinion.pk: ids_in(request.POST, f"truth-{opinion.pk}") for opinion, _ in disputed}
    references.adjudicate(
        study, request.user, {pk: bool(own[0]) for pk, own in choices.items() if own}
    )
    return redirect("study-results", request.dataset.slug, study.pk)


@require_POST
@requires(SEE_STUDY_RESULTS)
def compare_run(request: DatasetRequest, study_id: int) -> HttpResponse:
    study = _closed_study(request, study_id)
    run = get_object_or_404(finished_runs(request.dataset), pk=id_in(request.POST, "run"))
    studies.compare_run(study, request.user, run)
    return redirect("study-results", request.dataset.slug, study.pk)
