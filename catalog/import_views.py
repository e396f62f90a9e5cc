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
from catalog.import_results import ImportResult
from catalog.permissions import IMPORT_EXAMS
from common.forms import refusals_as_errors
from common.spreadsheets import csv_download
from common.uploads import keep_uploads
from corpus.formats.records import ReadOptions
from corpus.inventory import counts_of, stored_counts
from corpus.models import Import
from corpus.previews import Preview
from corpus.resplitting import reports_to_split_again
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
        "counts": counts_of(dataset),
        "by_split": stored_counts(dataset).by_split,
        "to_split_again": reports_to_split_again(dataset),
    }
    return render(request, "catalog/imports.html", context)


@requires(IMPORT_EXAMS)
def import_page(request: DatasetRequest, import_id: int) -> HttpResponse:
    source = _import(request, import_id)
    if source.job is None:
        return _preview_page(request, source)
    if request.method == "POST":
        messages.info(request, "This import had already started, so nothing was changed.")
        return redirect(request.path)
    added = source.job.result_as(ImportResult)
    causes = source.rejections.values_list("cause").annotate(count=Count("pk"))
    label_set = None
    if added and added.label_set:
        label_set = request.dataset.label_sets.filter(pk=added.label_set).first()
    context = {
        "source": source,
        "added": added,
        "columns_left_out": added.columns_left_out.items() if added else (),
        "label_set": label_set,
        "why_not_undone": undoing.why_not_undone(source),
        "causes": causes.order_by("-count")[:10],
        "page": Paginator(source.rejections.all(), 100).get_page(request.GET.get("page")),
    }
    return render(request, "catalog/import.html", context)


def _preview_page(request: DatasetRequest, source: Import) -> HttpResponse:
    preview = Preview()
    if source.preview_job:
        preview = source.preview_job.result_as(Preview) or preview
    form = ReadingForm(source, preview, request.POST or None)
    if form.is_valid():
        with refusals_as_errors(form):
            _start_or_preview(request, source, form)
            return redirect(request.path)
        # The form keeps this user's choices. Sending it again replaces the colleague's preview.
        form.data = request.POST.copy()
        form.data["seen"] = importing.preview_version(source)
    context = {"source": source, "job": source.preview_job, "preview": preview, "form": form}
    return render(request, "catalog/preview.html", context)


def _start_or_preview(request: DatasetRequest, source: Import, form: ReadingForm) -> None:
    chosen = form.cleaned_data
    # What is imported is what was previewed, so a change is shown first.
    if "start" in request.POST and not form.changes_options:
        job, _ = importing.start_import(source, request.user, chosen["seen"])
        send(job)
        return
    importing.request_preview(
        source,
        request.user,
        form.read_options(),
        form.keeps_non_chest,
        chosen["seen"],
        uncertain=chosen["uncertain"],
        cohort=chosen["cohort"],
    )
    if "start" in request.POST:
        messages.info(request, "Check the preview with your changes, then import.")


@require_POST
@requires(IMPORT_EXAMS)
def undo(request: DatasetRequest, import_id: int) -> HttpResponse:
    source = _import(request, import_id)
    if source.job is None:
        importing.discard_import(source)
        return redirect("imports", request.dataset.slug)
    if "discard" in request.GET:
        # The preview's page was left open, and its button must not undo what has come since.
        messages.info(request, "Someone has started this import, so it was not discarded.")
    elif source.undo_job_id:
        messages.info(request, undoing.why_not_undone(source))
    else:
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
