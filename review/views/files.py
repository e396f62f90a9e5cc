"""The results of an uploaded table of grades."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from common.spreadsheets import csv_download
from jobs.models import Job
from review import charts, exports, tables
from review.file_analysis import ANALYSE_FILE, AnalysedFile
from review.permissions import ANALYSE_GRADE_FILES


@requires(ANALYSE_GRADE_FILES)
def file_results(request: DatasetRequest, job_id: int) -> HttpResponse:
    job = _job(request, job_id)
    context = {
        "job": job,
        "analysed": job.result_as(AnalysedFile),
        **tables.tables_context(_entries(job)),
    }
    return render(request, "review/file_results.html", context)


@requires(ANALYSE_GRADE_FILES)
def file_table(request: DatasetRequest, job_id: int, table: str) -> HttpResponseBase:
    job = _job(request, job_id)
    analysed = job.result_as(AnalysedFile)
    if table == "mrmc" and analysed and (result := analysed.mrmc or analysed.standalone):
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
    return charts.power_plot(analysed.plan)


def _job(request: DatasetRequest, job_id: int) -> Job:
    return get_object_or_404(request.dataset.jobs, pk=job_id, kind=ANALYSE_FILE)


def _entries(job: Job) -> list[tables.Entry]:
    analysed = job.result_as(AnalysedFile)
    if analysed is None or analysed.agreement is None:
        return []
    return [tables.Entry(result) for result in analysed.agreement]
