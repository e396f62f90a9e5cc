"""The results of an uploaded table of grades."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from common.spreadsheets import csv_download
from jobs.models import Job
from review import charts, endpoint_charts, exports, plan_charts, tables
from review.agreement_overview import overview_of
from review.file_analysis import ANALYSE_FILE, AnalysedFile
from review.permissions import ANALYSE_GRADE_FILES
from review.planning import file_key
from review.statements import file_summary


@requires(ANALYSE_GRADE_FILES)
def file_results(request: DatasetRequest, job_id: int) -> HttpResponse:
    job = _job(request, job_id)
    analysed = job.result_as(AnalysedFile)
    context = {"job": job, "analysed": analysed, **tables.tables_context(_entries(job))}
    if analysed and analysed.agreement:
        context["summary"] = overview_of(analysed.agreement)
    if analysed and analysed.comparison:
        context["summary"] = file_summary(analysed.comparison, analysed.conclusion)
    if analysed and analysed.pilot:
        context["pilot_key"] = file_key(job)
    return render(request, "review/file_results.html", context)


@requires(ANALYSE_GRADE_FILES)
def file_table(request: DatasetRequest, job_id: int, table: str) -> HttpResponseBase:
    job = _job(request, job_id)
    analysed = job.result_as(AnalysedFile)
    if table == "mrmc" and analysed and (result := analysed.comparison):
        audit(request.user, request.dataset, "results exported", table=table, job_id=job_id)
        return csv_download("mrmc.csv", tables.file_mrmc_rows(result))
    entries = _entries(job)
    return exports.table_download(request.dataset, request.user, entries, table, job_id=job_id)


@requires(ANALYSE_GRADE_FILES)
def file_forest(request: DatasetRequest, job_id: int) -> HttpResponse:
    return charts.forest_plot(_entries(_job(request, job_id)))


@requires(ANALYSE_GRADE_FILES)
def file_power(request: DatasetRequest, job_id: int) -> HttpResponse:
    analysed = _job(request, job_id).result_as(AnalysedFile)
    if analysed is None or analysed.plan is None:
        raise Http404
    return plan_charts.power_plot(analysed.plan)


@requires(ANALYSE_GRADE_FILES)
def file_comparison(request: DatasetRequest, job_id: int) -> HttpResponse:
    analysed = _job(request, job_id).result_as(AnalysedFile)
    if analysed is None or analysed.comparison is None:
        raise Http404
    test = analysed.conclusion and analysed.conclusion.non_inferiority
    return endpoint_charts.comparison_plot(analysed.comparison, test.margin if test else None)


def _job(request: DatasetRequest, job_id: int) -> Job:
    return get_object_or_404(request.dataset.jobs, pk=job_id, kind=ANALYSE_FILE)


def _entries(job: Job) -> list[tables.Entry]:
    analysed = job.result_as(AnalysedFile)
    if analysed is None or analysed.agreement is None:
        return []
    return [tables.Entry(result) for result in analysed.agreement]
