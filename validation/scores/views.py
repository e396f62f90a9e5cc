"""The list of models, a table's preview, and a model's own page."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.forms import refusals_as_errors
from common.refusal import Refusal
from common.stale_forms import StaleForm
from common.uploads import keep_uploads
from jobs.dispatch import send
from validation.scores import editing, exports, importing
from validation.scores.choices import Choices
from validation.scores.forms import ChoicesForm, ModelForm, UploadForm
from validation.scores.lookup import models_of
from validation.scores.models import Model, ScoreImport
from validation.scores.permissions import MANAGE_MODELS, SEE_MODELS
from validation.scores.reading import findings_of
from validation.scores.results import ScorePreview, ScoresImported

MODELS_A_PAGE = 30
REJECTIONS_A_PAGE = 20
VALIDATIONS_SHOWN = 10


@requires(SEE_MODELS)
def model_list(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    context = {
        "page": Paginator(models_of(dataset), MODELS_A_PAGE).get_page(request.GET.get("page")),
        "waiting": dataset.score_imports.filter(model=None).select_related("job", "preview_job"),
        "form": UploadForm(),
    }
    return render(request, "scores/models.html", context)


@require_POST
@requires(MANAGE_MODELS)
def upload_scores(request: DatasetRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    if not form.is_valid():
        raise Refusal(f"Choose a table of scores. {form.errors['file'][0]}")
    source = importing.create_import(request.dataset, keep_uploads([form.cleaned_data["file"]]))
    name = source.file_name.partition(".")[0].replace("_", " ")[: importing.LONGEST_NAME]
    importing.request_preview(source, request.user, Choices(name=name))
    return redirect("score-import", request.dataset.slug, source.pk)


@requires(MANAGE_MODELS)
def import_page(request: DatasetRequest, scores_id: int) -> HttpResponse:
    source = _import(request, scores_id)
    if source.model_id:
        if request.method == "POST":
            messages.info(request, "This table had been imported already, so nothing was changed.")
        elif source.job and not source.job.result.get("is_new"):
            messages.info(request, "This model had the same scores already, so nothing was added.")
        return redirect("model", request.dataset.slug, source.model_id)
    preview = importing.preview_of(source) or ScorePreview()
    form = ChoicesForm(source, preview, request.POST or None)
    if form.is_valid():
        with refusals_as_errors(form):
            _start_or_preview(request, source, preview, form)
            return redirect(request.path)
    if form.is_bound:
        # The form keeps this user's choices. Sending it again replaces a colleague's preview.
        form.data = request.POST.copy()
        form.data["seen"] = importing.version_of_import(source)
    context = {"source": source, "job": source.newest_job, "preview": preview, "form": form}
    return render(request, "scores/preview.html", context)


def _start_or_preview(
    request: DatasetRequest, source: ScoreImport, preview: ScorePreview, form: ChoicesForm
) -> None:
    choices, seen = form.chosen(), form.cleaned_data["seen"]
    # What is imported is what was previewed, so another way of reading is shown first.
    if "start" in request.POST and preview.columns and choices.layout == preview.layout:
        send(importing.start_import(source, request.user, choices, seen))
        return
    importing.request_preview(source, request.user, choices, seen)
    if "start" in request.POST:
        messages.info(request, "Check the preview with your changes, then import.")


@require_POST
@requires(MANAGE_MODELS)
def discard_scores(request: DatasetRequest, scores_id: int) -> HttpResponse:
    importing.discard_import(_import(request, scores_id))
    return redirect("models", request.dataset.slug)


@requires(SEE_MODELS)
def model_page(request: DatasetRequest, model_id: int) -> HttpResponse:
    model = _model(request, model_id)
    findings = findings_of(model)
    context: dict[str, Any] = {"model": model, "rows": [(finding, []) for finding in findings]}
    validations = model.validations.select_related("cohort").defer("stored_results")
    context["validations"] = validations[:VALIDATIONS_SHOWN]
    if source := model.imports.select_related("job").first():
        imported = ScoresImported.model_validate(source.job.result if source.job else {})
        rejections = Paginator(source.rejections.all(), REJECTIONS_A_PAGE)
        context |= {
            "source": source,
            "imported": imported,
            "rows": [
                (finding, [each for each in imported.columns if each.name in finding.columns])
                for finding in findings
            ],
            "page": rejections.get_page(request.GET.get("page")),
            "is_used": editing.is_used(model),
        }
    return render(request, "scores/model.html", context)


@requires(MANAGE_MODELS)
def edit_model(request: DatasetRequest, model_id: int) -> HttpResponse:
    model = _model(request, model_id)
    if not model.is_outside:
        return redirect("model", request.dataset.slug, model.pk)
    form = ModelForm(model, request.POST or None)
    if form.is_valid():
        try:
            editing.describe_model(model, request.user, **form.changes())
            return redirect("model", request.dataset.slug, model.pk)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            if isinstance(refusal, StaleForm):
                form.data = request.POST.copy()
                form.data["seen"] = editing.version_of_model(model)
    context = {"model": model, "form": form, "is_used": editing.is_used(model)}
    return render(request, "scores/edit.html", context)


@require_POST
@requires(MANAGE_MODELS)
def delete_model(request: DatasetRequest, model_id: int) -> HttpResponse:
    editing.delete_model(_model(request, model_id), request.user)
    return redirect("models", request.dataset.slug)


@requires(MANAGE_MODELS)
def rejected_csv(request: DatasetRequest, model_id: int) -> HttpResponseBase:
    return exports.rejected_download(_model(request, model_id), request.user)


@requires(MANAGE_MODELS)
def unscored_csv(request: DatasetRequest, model_id: int) -> HttpResponseBase:
    return exports.unscored_download(_model(request, model_id), request.user)


def _model(request: DatasetRequest, model_id: int) -> Model:
    return get_object_or_404(request.dataset.models.select_related("run"), pk=model_id)


def _import(request: DatasetRequest, scores_id: int) -> ScoreImport:
    imports = request.dataset.score_imports.select_related("preview_job", "job")
    return get_object_or_404(imports, pk=scores_id)
