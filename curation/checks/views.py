"""The list of label checks, a check's own page, and its errors."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common import bars
from common.forms import id_in, refusals_as_errors
from common.refusal import Refusal
from curation.checks import errors, reading
from curation.checks.drawing import start_check
from curation.checks.exports import sample_download
from curation.checks.forms import AnswersForm, DrawForm, TableCheckForm
from curation.checks.measuring import Measurement
from curation.checks.models import LabelCheck
from curation.checks.permissions import CHECK_LABELS, EXPORT_SAMPLES
from curation.checks.quality import quality_by
from curation.checks.reference_tables import Upload, check_from_table, upload_readings
from curation.checks.references import progress_of
from curation.checks.source_measuring import measure_sources
from curation.labels.naming import current_label_set
from curation.models import LabelSet

ERRORS_A_PAGE = 20
LINES_NAMED = 20


def find_check(request: DatasetRequest, check_id: int) -> LabelCheck:
    return get_object_or_404(request.dataset.label_checks.select_related("job"), pk=check_id)


@requires(CHECK_LABELS)
def check_list(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    is_upload = "upload" in request.POST
    like = dataset.label_checks.filter(pk=id_in(request.GET, "like")).first()
    drawn = request.POST if request.POST and not is_upload else None
    draw_form = DrawForm(dataset, drawn, like, id_in(request.GET, "cohort"))
    table_form = TableCheckForm(auto_id="table-%s")
    if is_upload:
        table_form = TableCheckForm(request.POST, request.FILES, auto_id="table-%s")
    if draw_form.is_valid():
        with refusals_as_errors(draw_form):
            return _to_check(start_check(draw_form.instance, request.user))
    if table_form.is_valid():
        with refusals_as_errors(table_form):
            upload = check_from_table(dataset, request.user, **table_form.cleaned_data)
            return _after_upload(request, upload)
    context = {
        "checks": dataset.label_checks.select_related("job", "cohort"),
        "draw_form": draw_form,
        "table_form": table_form,
    }
    return render(request, "checks/list.html", context)


@requires(CHECK_LABELS)
def check_page(request: DatasetRequest, check_id: int) -> HttpResponse:
    check = find_check(request, check_id)
    context: dict[str, Any] = {
        "check": check,
        "job": check.job,
        "progress": progress_of(check),
        "can_delete": not reading.has_been_read(check),
    }
    if check.closed_at is None:
        context["form"] = AnswersForm()
        return render(request, "checks/open.html", context)
    context["sources"] = measure_sources(check)
    context["label_sets"] = request.dataset.label_sets.all()[:50]
    if label_set := _chosen_label_set(request):
        context["label_set"] = label_set
        quality = quality_by(check, label_set)
        context |= {"quality": quality, "bars": _sensitivities(quality.measurement)}
    return render(request, "checks/figures.html", context)


def _sensitivities(measurement: Measurement) -> list[bars.Bar]:
    """Of the findings that the readers found most often."""
    ranked = sorted(
        measurement.findings, key=lambda each: -each.accuracy.right - each.accuracy.missed
    )
    return [
        bars.Bar(each.name, share.value, f"{share.value:.0%}", (share.low, share.high))
        for each in ranked[: bars.MOST]
        if (share := each.accuracy.sensitivity)
    ]


@require_POST
@requires(CHECK_LABELS)
def upload_answers(request: DatasetRequest, check_id: int) -> HttpResponse:
    check = find_check(request, check_id)
    form = AnswersForm(request.POST, request.FILES)
    if not form.is_valid():
        raise Refusal("Choose a table that is not empty.")
    return _after_upload(request, upload_readings(check, request.user, **form.cleaned_data))


@require_POST
@requires(CHECK_LABELS)
def close_check(request: DatasetRequest, check_id: int) -> HttpResponse:
    check = find_check(request, check_id)
    reading.close_check(check, request.user)
    return _to_check(check)


@require_POST
@requires(CHECK_LABELS)
def delete_check(request: DatasetRequest, check_id: int) -> HttpResponse:
    reading.delete_check(find_check(request, check_id), request.user)
    return redirect("label-checks", request.dataset.slug)


@requires(EXPORT_SAMPLES)
def export_sample(request: DatasetRequest, check_id: int) -> HttpResponseBase:
    return sample_download(find_check(request, check_id), request.user)


@requires(CHECK_LABELS)
def errors_page(request: DatasetRequest, check_id: int) -> HttpResponse:
    check = find_check(request, check_id)
    label_set = _chosen_label_set(request)
    if request.method == "POST":
        errors.reveal_errors(check, request.user)
        return redirect(request.get_full_path())
    if label_set is None or check.errors_seen_at is None:
        return _to_check(check)
    found = errors.errors_of(check, label_set)
    if key := request.GET.get("finding"):
        found = [error for error in found if error.key == key]
    page = Paginator(found, ERRORS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "check": check,
        "label_set": label_set,
        "page": page,
        "rows": errors.explain(list(page), label_set),
    }
    return render(request, "checks/errors.html", context)


def _chosen_label_set(request: DatasetRequest) -> LabelSet | None:
    named = request.dataset.label_sets.filter(pk=id_in(request.GET, "label_set")).first()
    return named or current_label_set(request.dataset)


def _to_check(check: LabelCheck) -> HttpResponse:
    return redirect(reverse("label-check", args=[check.dataset.slug, check.pk]))


def _after_upload(request: DatasetRequest, upload: Upload) -> HttpResponse:
    messages.success(request, f"Reports with answers from the table: {upload.reports:,}.")
    if lines := upload.unmatched_lines:
        named = ", ".join(map(str, lines[:LINES_NAMED]))
        if len(lines) > LINES_NAMED:
            named += f" and {len(lines) - LINES_NAMED:,} more"
        messages.warning(request, f"These lines name no report of this check: {named}.")
    if upload.unknown_columns:
        named = ", ".join(name[:80] for name in upload.unknown_columns[:LINES_NAMED])
        messages.warning(request, f"These columns name no finding, and were not used: {named}.")
    return _to_check(upload.label_check)
