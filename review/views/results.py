"""Tables, figures and exports: of one closed study, or of all."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.forms import id_in, refusals_as_errors
from corpus.embargoes import withheld_splits
from review import charts, exports, references, studies, tables
from review.analysis import AnalysedStudy
from review.counts import case_counts, question_counts
from review.file_analysis import ANALYSE_FILE, request_file_analysis
from review.forms import ReferenceForm, finished_runs
from review.models import Study
from review.permissions import SEE_STUDY_RESULTS
from review.progress import standings
from review.result_forms import GradeFileForm
from review.views.study_routes import takes_study


@requires(SEE_STUDY_RESULTS)
def agreement_page(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    form = GradeFileForm()
    if request.method == "POST":
        form = GradeFileForm(request.POST, request.FILES)
        if form.is_valid():
            with refusals_as_errors(form):
                file = form.cleaned_data["file"]
                job = request_file_analysis(dataset, request.user, file, form.options())
                return redirect("file-results", dataset.slug, job.pk)
    context = {
        "form": form,
        "files": [] if request.is_blinded else dataset.jobs.filter(kind=ANALYSE_FILE)[:20],
        "withheld": withheld_splits(request.user, dataset),
        "name_studies": True,
        **tables.tables_context(tables.dataset_entries(dataset, request.user)),
    }
    return render(request, "review/agreement.html", context)


@requires(SEE_STUDY_RESULTS)
def agreement_table(request: DatasetRequest, table: str) -> HttpResponseBase:
    entries = tables.dataset_entries(request.dataset, request.user)
    return exports.table_download(request.dataset, request.user, entries, table)


@requires(SEE_STUDY_RESULTS)
def agreement_forest(request: DatasetRequest) -> HttpResponse:
    entries = tables.dataset_entries(request.dataset, request.user)
    return charts.forest_plot(entries, name_studies=True)


@requires(SEE_STUDY_RESULTS)
@takes_study
def study_results(request: DatasetRequest, study: Study) -> HttpResponse:
    entries = tables.study_entries(study, request.user)
    compared = [study.run_id, *study.post_hoc_runs.values_list("pk", flat=True)]
    context = {
        "study": study,
        "counts": case_counts(study),
        "questions": question_counts(study),
        "reader_rows": standings(study, request.user),
        "analysis": study.job.result_as(AnalysedStudy) if study.job else None,
        "reference_form": ReferenceForm(),
        "reference_sources": references.reference_sources(study),
        "replaced": references.replaced_references(study, request.user).count(),
        "other_runs": [run for run in finished_runs(request.dataset) if run.pk not in compared],
        **tables.tables_context(entries),
    }
    return render(request, "review/results.html", context)


@requires(SEE_STUDY_RESULTS)
@takes_study
def study_table(request: DatasetRequest, study: Study, table: str) -> HttpResponseBase:
    entries = tables.study_entries(study, request.user)
    return exports.table_download(request.dataset, request.user, entries, table, study_id=study.pk)


@requires(SEE_STUDY_RESULTS)
@takes_study
def study_forest(request: DatasetRequest, study: Study) -> HttpResponse:
    return charts.forest_plot(tables.study_entries(study, request.user))


@requires(SEE_STUDY_RESULTS)
@takes_study
def readers_on_roc(request: DatasetRequest, study: Study, number: int) -> HttpResponse:
    results = tables.results_of(study, request.user)
    if number >= len(results):
        raise Http404
    return charts.readers_on_roc(results[number])


@requires(SEE_STUDY_RESULTS)
@takes_study
def grades_csv(request: DatasetRequest, study: Study) -> HttpResponseBase:
    return exports.grades_download(study, request.user)


@require_POST
@requires(SEE_STUDY_RESULTS)
@takes_study
def compare_run(request: DatasetRequest, study: Study) -> HttpResponse:
    run = get_object_or_404(finished_runs(request.dataset), pk=id_in(request.POST, "run"))
    studies.compare_run(study, request.user, run)
    return redirect("study-results", request.dataset.slug, study.pk)
