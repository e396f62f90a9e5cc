"""Tables, figures and exports: of one closed study, or of all."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.forms import id_in, refusals_as_errors
from corpus.embargoes import withheld_splits
from review import charts, exports, references, studies, study_figures, tables
from review.agreement_overview import overview_of, study_warnings
from review.analysis import AnalysedStudy, post_hoc_models
from review.answer_sheets import reader_label, treatments_of
from review.counts import case_counts, question_counts
from review.endpoint_charts import endpoints_forest
from review.file_analysis import ANALYSE_FILE, request_file_analysis
from review.forms import ReferenceForm
from review.models import Study
from review.permissions import SEE_STUDY_RESULTS
from review.progress import standings
from review.rating_tables import ratings_download
from review.report.bundle import report_download
from review.result_forms import GradeFileForm
from review.statements import reference_origin
from review.views.study_routes import takes_study
from validation.scores.lookup import models_of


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
    entries = tables.dataset_entries(dataset, request.user)
    context = {
        "form": form,
        "files": [] if request.is_blinded else dataset.jobs.filter(kind=ANALYSE_FILE)[:20],
        "withheld": withheld_splits(request.user, dataset),
        "name_studies": True,
        "summary": overview_of([entry.result for entry in entries]),
        "warnings": study_warnings(entries),
        **tables.tables_context(entries),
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
    results = tables.results_of(study, request.user)
    entries = tables.study_entries(study, request.user)
    endpoints = study_figures.endpoints_in(results)
    compared = [study.model, *post_hoc_models(study)]
    context = {
        "study": study,
        "counts": case_counts(study),
        "questions": question_counts(study),
        "reader_rows": standings(study, request.user),
        "analysis": study.job.result_as(AnalysedStudy) if study.job else None,
        "reference_form": ReferenceForm(),
        "reference_origin": reference_origin(references.reference_sources(study)),
        "headline": study_figures.headline_of(study, results),
        "agreement_leads": study.primary_endpoint in ("", Study.Endpoint.AGREEMENT),
        "endpoints": endpoints if any(row.mrmc for row in endpoints) else [],
        "corrected_tests": study_figures.corrected_tests(results),
        "reader_key": [
            (reader_label(column), reader.user)
            for column, reader in enumerate(study.readers.select_related("user"))
        ],
        "replaced": references.replaced_references(study, request.user).count(),
        "other_models": [
            model for model in models_of(request.dataset) if (model.run or model) not in compared
        ],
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
    baseline = treatments_of(study)[-1]
    return charts.readers_on_roc(results[number], tables.study_label(study), baseline)


@requires(SEE_STUDY_RESULTS)
@takes_study
def endpoints_chart(request: DatasetRequest, study: Study) -> HttpResponse:
    rows = study_figures.endpoints_in(tables.results_of(study, request.user))
    return endpoints_forest(rows, tables.study_label(study))


@requires(SEE_STUDY_RESULTS)
@takes_study
def endpoint_chart(request: DatasetRequest, study: Study, number: int) -> HttpResponse:
    rows = study_figures.endpoints_in(tables.results_of(study, request.user))
    if number >= len(rows) or rows[number].mrmc is None:
        raise Http404
    return study_figures.endpoint_plot(rows[number], tables.study_label(study))


@requires(SEE_STUDY_RESULTS)
@takes_study
def ratings_file(request: DatasetRequest, study: Study, number: int, kind: str) -> HttpResponseBase:
    comparison = request.GET.get("comparison", "")
    return ratings_download(study, request.user, number, kind, comparison)


@requires(SEE_STUDY_RESULTS)
@takes_study
def report_file(request: DatasetRequest, study: Study) -> HttpResponse:
    return report_download(study, request.user)


@requires(SEE_STUDY_RESULTS)
@takes_study
def grades_csv(request: DatasetRequest, study: Study) -> HttpResponseBase:
    return exports.grades_download(study, request.user)


@require_POST
@requires(SEE_STUDY_RESULTS)
@takes_study
def compare_run(request: DatasetRequest, study: Study) -> HttpResponse:
    models = models_of(request.dataset)
    if "run" in request.POST:  # As 0.1.0's form sent it.
        model = get_object_or_404(models, run=id_in(request.POST, "run"))
    else:
        model = get_object_or_404(models, pk=id_in(request.POST, "model"))
    studies.compare_model(study, request.user, model)
    return redirect("study-results", request.dataset.slug, study.pk)
