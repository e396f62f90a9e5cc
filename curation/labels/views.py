from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.forms import id_in
from common.proportions import Proportion
from common.refusal import Refusal
from corpus.embargoes import withheld_splits
from curation.labels import label_exports, label_sets, provenance
from curation.labels.forms import LabelSetForm
from curation.labels.label_policy import INCLUDED, outcome_names
from curation.models import LabelSet
from curation.permissions import BUILD_LABELS, EXPORT_LABELS, SEE_LABELS
from jobs.dispatch import send
from jobs.models import Job


@requires(SEE_LABELS)
def label_set_list(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    # Before the sets, so that a page which lacks the new one still waits for it.
    job = dataset.jobs.filter(kind=label_sets.BUILD).first()
    withheld = withheld_splits(request.user, dataset)
    page = Paginator(dataset.label_sets.all(), 20).get_page(request.GET.get("page"))
    newest = dataset.label_sets.first()
    context = {
        "page": page,
        "rows": [(each, label_sets.totals_of(each, withheld)) for each in page],
        "label_set": newest,
        "stale": newest and label_sets.why_stale(newest),
        "form": LabelSetForm(instance=dataset.label_sets.exclude(trust=LabelSet.READY).first()),
        "job": job if job and job.state != Job.State.DONE else None,
        "withheld": withheld,
    }
    return render(request, "curation/label_sets.html", context)


@require_POST
@requires(BUILD_LABELS)
def build_label_set(request: DatasetRequest) -> HttpResponse:
    form = LabelSetForm(request.POST)
    if not form.is_valid():
        raise Refusal("Choose a policy, whom to trust, and what uncertain findings count as.")
    send(label_sets.label_job(request.dataset, request.user, **form.cleaned_data))
    return redirect("label-sets", request.dataset.slug)


@requires(SEE_LABELS)
def label_set_page(request: DatasetRequest, label_set_id: int) -> HttpResponse:
    label_set = _label_set(request, label_set_id)
    withheld = withheld_splits(request.user, request.dataset)
    totals = label_sets.totals_of(label_set, withheld)
    outcomes, exams = totals["outcomes"], totals["exams"]
    table = [
        {
            **finding,
            "number": number + 1,
            "total": Proportion(totals["positives"][number], exams),
            "masked": totals["masked"][number],
        }
        for number, finding in enumerate(label_set.findings)
    ]
    half = (len(table) + 1) // 2
    context = {
        "label_set": label_set,
        "totals": totals,
        "normal": Proportion(totals["normal"], exams),
        "withheld": withheld,
        "stale": label_sets.why_stale(label_set),
        "halves": [table[:half], table[half:]],
        "has_masks": any(totals["masked"]),
        "all_exams": sum(outcomes),
        "flow": [
            (name, outcomes[o], o in INCLUDED)
            for o, name in outcome_names(label_set).items()
            if outcomes[o]
        ],
        "splits": [
            (split, sum(label_set.counts[split]["outcomes"][outcome] for outcome in INCLUDED))
            for split in ("train", "validation", "test")
            if split not in withheld
        ],
        "resting": [
            (
                name,
                Proportion(labels, sum(totals["labels_on"])),
                Proportion(own, sum(totals["exams_on"])),
            )
            for name, labels, own in zip(
                label_sets.RESTING_ON, totals["labels_on"], totals["exams_on"], strict=True
            )
        ],
        "others": request.dataset.label_sets.exclude(pk=label_set.pk)[:50],
    }
    return render(request, "curation/label_set.html", context)


@requires(SEE_LABELS)
def positives(request: DatasetRequest, label_set_id: int, key: str) -> HttpResponse:
    opened = provenance.OpenLabelSet(_label_set(request, label_set_id))
    if key not in opened.names:
        raise Http404
    files, withheld = opened.files, withheld_splits(request.user, request.dataset)
    positive = (files.labels[:, list(opened.names).index(key)] == 1) & files.outside(withheld)
    page, exams = _exam_page(request, files.exam_ids[positive])
    decided = opened.sentences(exam.pk for exam in exams)
    rows = [(exam, [each for each in decided[exam.pk] if each.gives(key)]) for exam in exams]
    context = {"label_set": opened.label_set, "name": opened.names[key], "page": page, "rows": rows}
    return render(request, "curation/positives.html", context | {"withheld": withheld})


@requires(SEE_LABELS)
def compare(request: DatasetRequest, label_set_id: int) -> HttpResponse:
    ids = sorted([label_set_id, id_in(request.GET, "with")])
    old, new = (provenance.OpenLabelSet(_label_set(request, pk)) for pk in ids)
    withheld = withheld_splits(request.user, request.dataset)
    page, exams = _exam_page(request, provenance.changed_exams(old, new, withheld))
    changes = provenance.explain_changes(old, new, [exam.pk for exam in exams])
    context = {
        "old": old.label_set,
        "new": new.label_set,
        "page": page,
        "rows": [(exam, changes[exam.pk]) for exam in exams],
        "withheld": withheld,
    }
    return render(request, "curation/compare.html", context)


@requires(EXPORT_LABELS)
def labels_csv(request: DatasetRequest, label_set_id: int) -> HttpResponseBase:
    return label_exports.labels_download(_label_set(request, label_set_id), request.user)


@requires(EXPORT_LABELS)
def label_datasheet(request: DatasetRequest, label_set_id: int) -> HttpResponseBase:
    return label_exports.datasheet_download(_label_set(request, label_set_id), request.user)


def _label_set(request: DatasetRequest, label_set_id: int) -> LabelSet:
    return get_object_or_404(request.dataset.label_sets, pk=label_set_id)


def _exam_page(request: DatasetRequest, exam_ids: np.ndarray) -> tuple[Any, Any]:
    page = Paginator(exam_ids, 25).get_page(request.GET.get("page"))
    return page, request.dataset.exams.filter(pk__in=list(map(int, page))).order_by("pk")
