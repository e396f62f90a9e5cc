from itertools import chain

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from catalog import importing, undoing
from catalog.forms import ImportForm, ReadingForm
from catalog.permissions import IMPORT_EXAMS
from common.forms import refusals_as_errors
from common.spreadsheets import csv_download
from common.uploads import keep_uploads
from corpus.formats.records import ReadOptions
from corpus.inventory import inventory_of
from corpus.models import Import
from jobs.dispatch import send


@requires(IMPORT_EXAMS)
def imports(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    form = ImportForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_as_errors(form):
            uploads, entry = form.cleaned_data["upload"], form.cleaned_data["entry"]
            path = keep_uploads(uploads) if uploads else importing.in_import_folder(entry)
            source = importing.create_import(dataset, [path], ReadOptions())
            importing.request_preview(source, request.user, ReadOptions())
            return redirect("import", dataset.slug, source.pk)
    listed = dataset.imports.select_related("job", "undo_job")
    context = {
        "form": form,
        "page": Paginator(listed, 20).get_page(request.GET.get("page")),
        "counts": inventory_of(dataset).counts,
    }
    return render(request, "catalog/imports.html", context)


@requires(IMPORT_EXAMS)
def import_page(request: DatasetRequest, import_id: int) -> HttpResponse:
    source = _import(request, import_id)
    if source.job is None:
        return _preview_page(request, source)
    causes = source.rejections.values_list("cause").annotate(count=Count("pk"))
    context = {
        "source": source,
        "added": source.job.result,
        "why_not_undone": undoing.why_not_undone(source),
        "causes": causes.order_by("-count")[:10],
        "page": Paginator(source.rejections.all(), 100).get_page(request.GET.get("page")),
    }
    return render(request, "catalog/import.html", context)


def _preview_page(request: DatasetRequest, source: Import) -> HttpResponse:
    preview = source.preview_job.result if source.preview_job else {}
    form = ReadingForm(source, preview, request.POST or None)
    if form.is_valid():
        with refusals_as_errors(form):
            # What is imported is what was previewed, so a change is shown first.
            if "start" in request.POST and not form.has_changed():
                send(importing.start_import(source, request.user)[0])
                return redirect(request.path)
            labels = {name: form.cleaned_data[name] for name in ("uncertain", "cohort")}
            importing.request_preview(source, request.user, form.read_options(), **labels)
            if "start" in request.POST:
                messages.info(request, "Check the preview with your changes, then import.")
            return redirect(request.path)
    context = {"source": source, "job": source.preview_job, "preview": preview, "form": form}
    return render(request, "catalog/preview.html", context)


@require_POST
@requires(IMPORT_EXAMS)
def undo(request: DatasetRequest, import_id: int) -> HttpResponse:
    source = _import(request, import_id)
    if source.job is None:
        importing.discard_import(source)
        return redirect("imports", request.dataset.slug)
    undoing.request_undo(source, request.user)
    return redirect("import", request.dataset.slug, source.pk)


@requires(IMPORT_EXAMS)
def rejected_csv(request: DatasetRequest, import_id: int) -> HttpResponseBase:
    rows = _import(request, import_id).rejections.values_list("item", "cause").iterator()
    audit(request.user, request.dataset, "rejections exported", source=import_id)
    return csv_download(f"import-{import_id}-rejected.csv", chain([("item", "cause")], rows))


def _import(request: DatasetRequest, import_id: int) -> Import:
    jobs = ("preview_job", "job", "undo_job")
    return get_object_or_404(request.dataset.imports.select_related(*jobs), pk=import_id)
