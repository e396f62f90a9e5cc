from typing import TYPE_CHECKING

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common import charts
from common.forms import id_in
from common.refusal import Refusal
from common.stale_forms import StaleForm
from curation.ontology.findings import Ontology
from curation.permissions import SEE_FORECAST, SET_OVERLAP, TAG_SENTENCES
from curation.refresh_requests import (
    active_refresh,
    refresh_if_due,
    refresh_if_outdated,
    request_refresh,
)
from curation.sentence_states import tagging_of
from curation.tagging import overlap, progress
from curation.tagging.forms import OverlapForm
from curation.tagging.queue import Selection, count_waiting
from curation.visibility import Visible

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@requires(TAG_SENTENCES)
def progress_page(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    visible = Visible(request.user, dataset)
    ontology = Ontology(dataset)
    refresh_if_outdated(dataset, ontology.lexicon_version)
    if not visible.is_blinded:  # Or a refresh would show that a withheld sentence was tagged.
        refresh_if_due(dataset, new_tags=1)
    # The job is read first, so that a page which lacks its result still waits for it.
    job = active_refresh(dataset)
    coverage = visible.coverage()
    pace = progress.seconds_per_sentence(visible)
    percent = tagging_of(dataset).overlap_percent
    typed = id_in(request.GET, "overlap") if "overlap" in request.GET else percent
    context = {
        "coverage": coverage,
        "pace": pace,
        "time_left": pace * coverage.to_goal if pace and coverage.to_goal else None,
        "taggers": progress.tagger_rows(visible),
        "agreement": progress.tagger_agreement(visible, ontology),
        "disputes": count_waiting(visible, Selection(order="disputes")),
        "form": OverlapForm(initial={"overlap_percent": typed, "seen": percent}),
        "job": job,
        "withheld": visible.withheld,
    }
    return render(request, "curation/progress.html", context)


@require_POST
@requires(TAG_SENTENCES)
def refresh(request: DatasetRequest) -> HttpResponse:
    request_refresh(request.dataset, request.user)
    return redirect("tagging-progress", request.dataset.slug)


@require_POST
@requires(SET_OVERLAP)
def set_overlap(request: DatasetRequest) -> HttpResponse:
    form = OverlapForm(request.POST)
    if not form.is_valid():
        raise Refusal("The share for a second tagger is a whole number from 0 to 100.")
    percent = form.cleaned_data["overlap_percent"]
    page = reverse("tagging-progress", args=[request.dataset.slug])
    try:
        overlap.set_overlap(request.dataset, request.user, percent, form.cleaned_data["seen"])
    except StaleForm as stale:
        messages.error(request, str(stale))
        return redirect(f"{page}?overlap={percent}")
    messages.success(request, "The share for a second tagger is saved.")
    return redirect(page)


@requires(SEE_FORECAST)
def coverage_chart(request: DatasetRequest) -> HttpResponse:
    coverage = Visible(request.user, request.dataset).coverage()

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.set(xlabel="Sentences tagged", ylabel="Fully decided reports")
        if coverage.reports:
            axes.plot(
                *coverage.by_frequency, ":", color=charts.GREY, label="Ahead, most frequent first"
            )
            axes.plot(*coverage.ahead, "--", color=charts.BLUE, label="Ahead, in the queue's order")
            axes.plot(
                *coverage.so_far,
                color=charts.BLUE,
                linewidth=2.5,
                label="So far, with today's rules",
            )
            axes.plot(coverage.tagged, coverage.covered, "o", color=charts.BLUE)
            axes.set_ylim(0, coverage.reports * 1.02)
            axes.legend(loc="lower right")

    return charts.svg_chart(draw, 8, 3.2)
