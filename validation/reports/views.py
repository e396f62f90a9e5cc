"""The list of validations, and a validation's report."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.forms import id_in, refusals_as_errors
from common.uploads import on_disk
from validation.reports import downloads, uploads, validations
from validation.reports.forms import ReferenceForm, ValidationForm
from validation.reports.models import Validation
from validation.reports.permissions import MANAGE_VALIDATIONS, SEE_VALIDATIONS
from validation.reports.results import FindingResult
from validation.reports.sections import Section, Summary, chart_of
from validation.scores.lookup import models_of

VALIDATIONS_A_PAGE = 50
NAMED = 20


@requires(SEE_VALIDATIONS)
def validation_list(request: DatasetRequest) -> HttpResponse:
    listed = validations.validations_of(request.dataset)
    context = {
        "page": Paginator(listed, VALIDATIONS_A_PAGE).get_page(request.GET.get("page")),
        "can_manage": not request.roles.isdisjoint(MANAGE_VALIDATIONS.roles),
    }
    return render(request, "validation/reports/list.html", context)


@requires(MANAGE_VALIDATIONS)
def new_validation(request: DatasetRequest) -> HttpResponse:
    initial: dict[str, Any] = {
        name: id_in(request.GET, name) or None for name in ("model", "cohort")
    }
    if run_id := id_in(request.GET, "run"):
        initial["model"] = models_of(request.dataset).filter(run=run_id).first()
    if upload := id_in(request.GET, "upload"):
        initial["reference"] = f"{uploads.UPLOAD}:{upload}"
    form = ValidationForm(request.dataset, request.POST or None, initial)
    if form.is_valid():
        with refusals_as_errors(form):
            validation = validations.start_validation(by=request.user, **form.design)
            return redirect("validation", request.dataset.slug, validation.pk)
    return render(request, "validation/reports/new.html", {"form": form})


@requires(MANAGE_VALIDATIONS)
def uploaded_references(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    form = ReferenceForm(request.POST, request.FILES) if request.POST else ReferenceForm()
    if form.is_valid():
        with refusals_as_errors(form), on_disk(form.cleaned_data["file"]) as path:
            name = form.cleaned_data["name"]
            upload = uploads.upload_reference(dataset, request.user, name, path)
            _tell_of(request, upload)
            address = reverse("new-validation", args=[dataset.slug])
            return redirect(f"{address}?upload={upload.reference.pk}")
    context = {"form": form, "references": dataset.uploaded_references.all()}
    return render(request, "validation/reports/references.html", context)


@require_POST
@requires(MANAGE_VALIDATIONS)
def delete_reference(request: DatasetRequest, reference_id: int) -> HttpResponse:
    reference = get_object_or_404(request.dataset.uploaded_references, pk=reference_id)
    uploads.delete_reference(reference, request.user)
    return redirect("uploaded-references", request.dataset.slug)


@requires(SEE_VALIDATIONS)
def validation_page(
    request: DatasetRequest, validation_id: int, whole: bool = False
) -> HttpResponse:
    validation = _find(request, validation_id)
    context = {
        "validation": validation,
        "job": validation.job,
        "summary": Summary(validation),
        "is_whole": whole,
        "can_manage": not request.roles.isdisjoint(MANAGE_VALIDATIONS.roles),
    }
    return render(request, "validation/reports/validation.html", context)


@requires(SEE_VALIDATIONS)
def finding_page(request: DatasetRequest, validation_id: int, key: str) -> HttpResponse:
    validation = _find(request, validation_id)
    summary = Summary(validation)
    section = Section(summary, _finding(validation, key))
    context = {"validation": validation, "summary": summary, "section": section}
    return render(request, "validation/reports/finding.html", context)


@requires(SEE_VALIDATIONS)
def chart(request: DatasetRequest, validation_id: int, name: str, key: str = "") -> HttpResponse:
    validation = _find(request, validation_id)
    validations.require_done(validation)
    return chart_of(validation, name, _finding(validation, key) if key else None)


@requires(SEE_VALIDATIONS)
def download_report(request: DatasetRequest, validation_id: int) -> HttpResponseBase:
    return downloads.report_download(_find(request, validation_id), request.user)


@requires(SEE_VALIDATIONS)
def download_table(request: DatasetRequest, validation_id: int) -> HttpResponseBase:
    return downloads.table_download(_find(request, validation_id))


@require_POST
@requires(MANAGE_VALIDATIONS)
def delete_validation(request: DatasetRequest, validation_id: int) -> HttpResponse:
    validations.delete_validation(_find(request, validation_id), request.user)
    return redirect("validations", request.dataset.slug)


def _find(request: DatasetRequest, validation_id: int) -> Validation:
    return get_object_or_404(validations.validations_of(request.dataset), pk=validation_id)


def _finding(validation: Validation, key: str) -> FindingResult:
    finding = validation.results.finding(key) if validation.is_done else None
    if finding is None:
        raise Http404
    return finding


def _tell_of(request: DatasetRequest, upload: uploads.Upload) -> None:
    messages.success(request, f"Exams with answers from the table: {upload.reference.exams:,}.")
    if lines := upload.unmatched_lines:
        named = ", ".join(map(str, lines[:NAMED]))
        more = f" and {len(lines) - NAMED:,} more" if len(lines) > NAMED else ""
        messages.warning(request, f"These lines name no exam, or several: {named}{more}.")
    if upload.unknown_columns:
        named = ", ".join(name[:80] for name in upload.unknown_columns[:NAMED])
        messages.warning(request, f"These columns name no finding, and were not used: {named}.")
