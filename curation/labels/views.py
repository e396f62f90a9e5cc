from typing import Any, NamedTuple

import numpy as np
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.bars import largest_counts
from common.forms import id_in
from common.proportions import Proportion
from common.refusal import Refusal
from common.stale_forms import StaleForm
from corpus.embargoes import withheld_splits
from curation.forms import show_again
from curation.labels import (
    detailed_exports,
    exam_details,
    label_exports,
    label_sets,
    naming,
    provenance,
)
from curation.labels.differences import differences_between
from curation.labels.forms import DescriptionForm, LabelSetForm
from curation.labels.label_counts import RESTING_ON, counts_by_split, totals_of
from curation.labels.label_policy import INCLUDED, Outcome, outcome_names
from curation.labels.staleness import why_stale
from curation.labels.wording import plain_changes
from curation.models import LabelSet
from curation.permissions import (
    BUILD_LABELS,
    DELETE_LABELS,
    DESCRIBE_LABELS,
    EXPORT_LABELS,
    MARK_LABELS_CURRENT,
    SEE_LABELS,
)
from curation.visibility import Visible
from jobs.models import Job


class FindingRow(NamedTuple):
    number: int
    key: str
    name: str
    total: Proportion
    masked: int


@requires(SEE_LABELS)
def label_set_list(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    # Before the sets, so that a page which lacks the new one still waits for it.
    builds = dataset.jobs.filter(kind=label_sets.BUILD)
    joined = builds.filter(pk=id_in(request.GET, "job")).first()
    job = joined or builds.filter(created_by=request.user).first()
    visible = Visible(request.user, dataset)
    page = Paginator(dataset.label_sets.all(), 20).get_page(request.GET.get("page"))
    current = naming.current_label_set(dataset)
    context = {
        "page": page,
        "rows": [(each, totals_of(each, visible.withheld)) for each in page],
        "label_set": current,
        "stale": plain_changes(why_stale(current, visible)) if current else [],
        "form": LabelSetForm(instance=dataset.label_sets.exclude(trust=LabelSet.READY).first()),
        "description": DescriptionForm(),
        "job": job if job and job.state != Job.State.DONE else None,
        "withheld": visible.withheld,
    }
    return render(request, "curation/label_sets.html", context)


@require_POST
@requires(BUILD_LABELS)
def build_label_set(request: DatasetRequest) -> HttpResponse:
    form = LabelSetForm(request.POST)
    if not form.is_valid():
        raise Refusal(
            "Choose which reports get labels, whose decisions count, and what uncertain "
            "findings count as."
        )
    description = DescriptionForm(request.POST)
    if not description.is_valid():
        raise Refusal("A name has at most 80 characters, and a note 5,000.")
    dataset = request.dataset
    # "Build it again" names the stale set, which a colleague may have rebuilt meanwhile.
    if stale_id := id_in(request.POST, "regenerates"):
        newer = dataset.label_sets.filter(pk__gt=stale_id, **form.cleaned_data).first()
        if newer and not why_stale(newer, Visible(request.user, dataset)):
            messages.info(request, "That set has already been built again. This is the new one.")
            return redirect("label-set", dataset.slug, newer.pk)
    job = label_sets.request_label_set(
        dataset,
        request.user,
        name=description.cleaned_data["name"],
        notes=description.cleaned_data["notes"],
        **form.cleaned_data,
    )
    page = reverse("label-sets", args=[dataset.slug])
    if job.created_by_id != request.user.pk:
        messages.info(request, "A colleague is already building the same label set.")
        return redirect(f"{page}?job={job.pk}")
    return redirect(page)


@require_POST
@requires(DELETE_LABELS)
def delete(request: DatasetRequest, label_set_id: int) -> HttpResponse:
    label_set = _label_set(request, label_set_id)
    try:
        label_sets.delete_unused(label_set, request.user)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("label-set", request.dataset.slug, label_set_id)
    messages.success(request, f"Label set {label_set_id} is deleted. Tags and rules are kept.")
    return redirect("label-sets", request.dataset.slug)


@require_POST
@requires(DESCRIBE_LABELS)
def describe(request: DatasetRequest, label_set_id: int) -> HttpResponse:
    label_set = _label_set(request, label_set_id)
    form = DescriptionForm(request.POST)
    if form.is_valid():
        try:
            naming.describe(label_set, request.user, **form.cleaned_data)
        except StaleForm as stale:
            show_again(form, stale, naming.version_of_description(label_set))
        else:
            messages.success(request, "Name and notes saved.")
            return redirect("label-set", request.dataset.slug, label_set_id)
    return _draw_label_set(request, label_set, form)


@require_POST
@requires(MARK_LABELS_CURRENT)
def mark_current(request: DatasetRequest, label_set_id: int) -> HttpResponse:
    label_set = _label_set(request, label_set_id)
    marked = "unmark" not in request.POST
    try:
        naming.mark_current(label_set, request.user, marked, request.POST.get("seen", ""))
    except StaleForm as stale:
        messages.error(request, str(stale))
    else:
        current = naming.current_label_set(request.dataset)
        messages.success(request, f"The exam pages and the next run use {current}.")
    return redirect("label-set", request.dataset.slug, label_set_id)


@requires(SEE_LABELS)
def label_set_page(request: DatasetRequest, label_set_id: int) -> HttpResponse:
    label_set = _label_set(request, label_set_id)
    stored = {
        "name": label_set.name,
        "notes": label_set.notes,
        "seen": naming.version_of_description(label_set),
    }
    return _draw_label_set(request, label_set, DescriptionForm(initial=stored))


def _draw_label_set(
    request: DatasetRequest, label_set: LabelSet, form: DescriptionForm
) -> HttpResponse:
    visible = Visible(request.user, request.dataset)
    totals = totals_of(label_set, visible.withheld)
    outcomes = totals.outcomes
    table = [
        FindingRow(
            number=column + 1,
            key=finding["key"],
            name=finding["name"],
            total=Proportion(totals.positives[column], totals.exams),
            masked=totals.masked[column],
        )
        for column, finding in enumerate(label_set.findings)
    ]
    half = (len(table) + 1) // 2
    context = {
        "label_set": label_set,
        "form": form,
        "is_current": label_set == naming.current_label_set(request.dataset),
        "marked_id": naming.marked_id(request.dataset),
        "has_details": exam_details.has_details(label_set),
        "totals": totals,
        "normal": Proportion(totals.normal, totals.exams),
        "partly_decided": outcomes[Outcome.ABNORMAL_IN_PART],
        "withheld": visible.withheld,
        "stale": plain_changes(why_stale(label_set, visible)),
        "why_not_deleted": label_sets.why_not_deleted(label_set, request.user),
        "bars": largest_counts((row.name, row.total.part) for row in table),
        "halves": [table[:half], table[half:]],
        "has_masks": any(totals.masked),
        "all_exams": sum(outcomes),
        "flow": [
            (name, outcomes[o], o in INCLUDED)
            for o, name in outcome_names(label_set).items()
            if outcomes[o]
        ],
        "splits": counts_by_split(label_set, visible.withheld).items(),
        "resting": [
            (
                name,
                Proportion(labels, sum(totals.labels_on)),
                Proportion(own, sum(totals.exams_on)),
            )
            for name, labels, own in zip(RESTING_ON, totals.labels_on, totals.exams_on, strict=True)
        ],
        "others": request.dataset.label_sets.exclude(pk=label_set.pk)[:50],
    }
    return render(request, "curation/label_set.html", context)


@requires(SEE_LABELS)
def positives(request: DatasetRequest, label_set_id: int, key: str) -> HttpResponse:
    opened = provenance.OpenLabelSet(_label_set(request, label_set_id))
    if key not in opened.names:
        raise Http404
    files = opened.files
    withheld = withheld_splits(request.user, request.dataset)
    positive = (files.labels[:, list(opened.names).index(key)] == 1) & files.outside(withheld)
    page, exams = _exam_page(request, files.exam_ids[positive])
    decided = opened.sentences(exam.pk for exam in exams)
    rows = [(exam, [each for each in decided[exam.pk] if each.gives(key)]) for exam in exams]
    context = {
        "label_set": opened.label_set,
        "name": opened.names[key],
        "page": page,
        "rows": rows,
        "withheld": withheld,
    }
    return render(request, "curation/positives.html", context)


@requires(SEE_LABELS)
def compare(request: DatasetRequest, label_set_id: int) -> HttpResponse:
    ids = sorted([label_set_id, id_in(request.GET, "with")])
    old, new = (provenance.OpenLabelSet(_label_set(request, pk)) for pk in ids)
    withheld = withheld_splits(request.user, request.dataset)
    changed = provenance.changed_exams(old, new, withheld)
    differences = differences_between(old, new, changed)
    page, exams = _exam_page(request, changed)
    changes = provenance.explain_changes(old, new, [exam.pk for exam in exams])
    context = {
        "old": old.label_set,
        "new": new.label_set,
        "differences": differences,
        "bars": largest_counts(differences.by_finding.items()),
        "page": page,
        "rows": [(exam, changes[exam.pk]) for exam in exams],
        "withheld": withheld,
    }
    return render(request, "curation/compare.html", context)


@requires(EXPORT_LABELS)
def labels_csv(request: DatasetRequest, label_set_id: int) -> HttpResponseBase:
    return label_exports.labels_download(_label_set(request, label_set_id), request.user)


@requires(EXPORT_LABELS)
def attributes_csv(request: DatasetRequest, label_set_id: int) -> HttpResponseBase:
    return detailed_exports.attributes_download(_label_set(request, label_set_id), request.user)


@requires(EXPORT_LABELS)
def chexpert_csv(request: DatasetRequest, label_set_id: int) -> HttpResponseBase:
    return detailed_exports.chexpert_download(_label_set(request, label_set_id), request.user)


@requires(EXPORT_LABELS)
def label_datasheet(request: DatasetRequest, label_set_id: int) -> HttpResponseBase:
    return label_exports.datasheet_download(_label_set(request, label_set_id), request.user)


def _label_set(request: DatasetRequest, label_set_id: int) -> LabelSet:
    return get_object_or_404(request.dataset.label_sets, pk=label_set_id)


def _exam_page(request: DatasetRequest, exam_ids: np.ndarray) -> tuple[Any, Any]:
    page = Paginator(exam_ids, 25).get_page(request.GET.get("page"))
    return page, request.dataset.exams.filter(pk__in=list(map(int, page))).order_by("pk")
