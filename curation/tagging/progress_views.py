from typing import TYPE_CHECKING

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from accounts.audit import audit
from common import charts
from common.proportions import Proportion
from common.refusal import Refusal
from curation.models import Source
from curation.ontology.findings import Ontology
from curation.permissions import SET_OVERLAP, TAG_SENTENCES
from curation.refresh_requests import active_refresh, refresh_if_due, request_refresh
from curation.sentence_states import tagging_of
from curation.tagging import progress
from curation.tagging.forms import OverlapForm

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@requires(TAG_SENTENCES)
def progress_page(request: DatasetRequest) -> HttpResponse:
    dataset, tagging = request.dataset, tagging_of(request.dataset)
    refresh_if_due(dataset, new_tags=1)
    coverage, pace = tagging.coverage, progress.seconds_per_sentence(dataset)
    context = {
        "coverage": coverage,
        "covered": Proportion(coverage.get("covered", 0), coverage.get("reports", 0)),
        "pace": pace,
        "time_left": pace * coverage["to_goal"] if pace and coverage.get("to_goal") else None,
        "taggers": progress.tagger_rows(dataset),
        "agreement": progress.tagger_agreement(dataset, Ontology(dataset)),
        "disputes": dataset.sentence_states.filter(source=Source.DISPUTE).count(),
        "form": OverlapForm(instance=tagging),
        "job": active_refresh(dataset),
    }
    return render(request, "curation/progress.html", context)


@require_POST
@requires(TAG_SENTENCES)
def refresh(request: DatasetRequest) -> HttpResponse:
    request_refresh(request.dataset, request.user)
    return redirect("tagging-progress", request.dataset.slug)


@require_POST
@requires(SET_OVERLAP)
@transaction.atomic
def set_overlap(request: DatasetRequest) -> HttpResponse:
    form = OverlapForm(request.POST, instance=tagging_of(request.dataset))
    if not form.is_valid():
        raise Refusal("The overlap is a whole number from 0 to 100.")
    form.instance.save(update_fields=["overlap_percent"])
    audit(request.user, request.dataset, "overlap set", **form.cleaned_data)
    request_refresh(request.dataset, request.user)
    messages.success(request, "Overlap saved.")
    return redirect("tagging-progress", request.dataset.slug)


@requires(TAG_SENTENCES)
def coverage_chart(request: DatasetRequest) -> HttpResponse:
    coverage = tagging_of(request.dataset).coverage

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.set(xlabel="Sentences tagged", ylabel="Reports fully covered")
        if coverage.get("reports"):
            axes.plot(
                *coverage["by_frequency"], ":", color=charts.GREY, label="Ahead, by frequency"
            )
            axes.plot(
                *coverage["ahead"], "--", color=charts.BLUE, label="Ahead, in the queue's order"
            )
            axes.plot(
                *coverage["so_far"],
                color=charts.BLUE,
                linewidth=2.5,
                label="So far, with today's rules",
            )
            axes.plot(coverage["tagged"], coverage["covered"], "o", color=charts.BLUE)
            axes.set_ylim(0, coverage["reports"] * 1.02)
            axes.legend(loc="lower right")

    return charts.svg_chart(draw, 8, 3.2)
