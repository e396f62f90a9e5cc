"""Checking a text search, and the label noise that it shows."""

from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, requires
from common.bars import Bar
from common.forms import ids_in
from common.proportions import Proportion
from curation.labels import searches
from curation.labels.forms import SearchForm
from curation.models import LabelSet, TextSearch
from curation.permissions import SEARCH_REPORTS
from curation.suggestions.highlighting import marked
from curation.visibility import Visible

HITS_ON_A_PAGE = 50


class NoiseRow(NamedTuple):
    search: TextSearch
    hits: int
    checked: int
    noise: list[tuple[Proportion, Proportion] | None]  # for each label set


class Kept(NamedTuple):
    """Of the exams that a search found, those that a label set has as positive."""

    finding: str
    rate: Proportion

    @property
    def bar(self) -> Bar:
        share = self.rate.share or 0
        return Bar(self.finding, share, f"{share:.0%}", self.rate.interval)


@requires(SEARCH_REPORTS)
def noise_page(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    form = SearchForm(dataset, request.POST or None)
    if form.is_valid():
        search = searches.request_search(dataset, request.user, **form.cleaned_data)
        return redirect("search", dataset.slug, search.pk)
    newest = (
        dataset.label_sets.filter(policy=policy).exclude(trust=LabelSet.READY).first()
        for policy in reversed(LabelSet.Policy.values)
    )
    sets = [label_set for label_set in newest if label_set]
    visible = Visible(request.user, dataset)
    rows = [
        NoiseRow(
            search=search,
            hits=visible.hits(search).count(),
            checked=visible.hits(search).filter(is_checked=True).count(),
            noise=[searches.label_noise(search, label_set, visible) for label_set in sets],
        )
        for search in dataset.searches.filter(split="").select_related("finding").order_by("pk")
    ]
    context = {"form": form, "rows": rows, "label_sets": sets, "withheld": visible.withheld}
    if sets:
        judged = max(sets, key=lambda each: each.pk)
        kept = _kept_by(rows, sets.index(judged))
        context |= {"judged": judged, "kept": kept, "bars": [each.bar for each in kept]}
    return render(request, "curation/noise.html", context)


def _kept_by(rows: list[NoiseRow], column: int) -> list[Kept]:
    """The finding that is missed most comes first."""
    kept = []
    for row in rows:
        if noise := row.noise[column]:
            included, labelled = noise
            if included.whole:
                kept.append(
                    Kept(row.search.finding.name, Proportion(labelled.part, included.whole))
                )
    return sorted(kept, key=lambda each: each.rate.share or 0)


@requires(SEARCH_REPORTS)
def search_page(request: DatasetRequest, search_id: int) -> HttpResponse:
    search = get_object_or_404(request.dataset.searches, pk=search_id, split="")
    if request.method == "POST":
        return save_checked_hits(request, search) or redirect("label-noise", request.dataset.slug)
    return render(request, "curation/search.html", hits_context(request, search))


def hits_context(request: DatasetRequest, search: TextSearch) -> dict[str, Any]:
    job = search.job  # before its hits, so that a page which lacks them still waits for them
    visible = Visible(request.user, request.dataset)
    # In the order of a hash, so that the first pages are a random sample.
    hits = visible.hits(search).order_by("sentence__digest")
    page = Paginator(hits, HITS_ON_A_PAGE).get_page(request.GET.get("page"))
    ids = [hit.sentence_id for hit in page]
    texts = visible.texts(ids)
    reports = visible.reports_of_hits(search, list(page))
    rows = [
        (hit, marked(texts.get(hit.sentence_id, ""), {"evidence": hit.marks}), reports[hit.pk])
        for hit in page
    ]
    return {"search": search, "job": job, "page": page, "rows": rows, "withheld": visible.withheld}


def save_checked_hits(request: DatasetRequest, search: TextSearch) -> HttpResponse | None:
    """The way to the next page of hits, if there is one."""
    sent = request.POST
    seen_struck = ids_in(sent, "seen_struck") if "seen_struck" in sent else None
    left_alone = searches.check_hits(
        search, request.user, ids_in(sent, "shown"), ids_in(sent, "struck"), seen_struck
    )
    messages.success(request, "The sentences that you checked are saved.")
    if left_alone:
        messages.info(
            request,
            f"A colleague changed {left_alone} of them after you opened the page. "
            "Those stay as your colleague left them.",
        )
    page = hits_context(request, search)["page"]
    return redirect(f"{request.path}?page={page.next_page_number()}") if page.has_next() else None
