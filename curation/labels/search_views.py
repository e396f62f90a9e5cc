"""Checking a text search, and the label noise that it shows."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import DatasetRequest, requires
from common.forms import ids_in
from corpus.embargoes import sentence_is_visible, withheld_splits
from curation.labels import searches
from curation.labels.forms import SearchForm
from curation.models import LabelSet, TextSearch
from curation.permissions import SEARCH_REPORTS
from curation.suggestions.highlighting import marked
from jobs.dispatch import send


@requires(SEARCH_REPORTS)
def noise_page(request: DatasetRequest) -> HttpResponse:
    dataset = request.dataset
    form = SearchForm(dataset, request.POST or None)
    if form.is_valid():
        search = searches.create_search(dataset, request.user, **form.cleaned_data)
        send(search.job)
        return redirect("search", dataset.slug, search.pk)
    newest = (
        dataset.label_sets.filter(policy=policy).exclude(trust=LabelSet.READY).first()
        for policy in reversed(LabelSet.Policy.values)
    )
    sets = [label_set for label_set in newest if label_set]
    withheld = withheld_splits(request.user, dataset)
    rows = [
        {
            "search": search,
            "hits": search.hits.count(),
            "checked": search.hits.filter(is_checked=True).count(),
            "noise": [searches.label_noise(search, label_set, withheld) for label_set in sets],
        }
        for search in dataset.searches.filter(split="").select_related("finding").order_by("pk")
    ]
    context = {"form": form, "rows": rows, "label_sets": sets, "withheld": withheld}
    return render(request, "curation/noise.html", context)


@requires(SEARCH_REPORTS)
def search_page(request: DatasetRequest, search_id: int) -> HttpResponse:
    search = get_object_or_404(request.dataset.searches, pk=search_id, split="")
    if request.method == "POST":
        return save_checked_hits(request, search) or redirect("label-noise", request.dataset.slug)
    return render(request, "curation/search.html", hits_context(request, search))


def hits_context(request: DatasetRequest, search: TextSearch) -> dict[str, Any]:
    job = search.job  # before its hits, so that a page which lacks them still waits for them
    # In the order of a hash, so that the first pages are a random sample.
    hits = search.hits.filter(sentence_is_visible(request.user, request.dataset))
    ordered = hits.select_related("sentence").order_by("sentence__digest")
    page = Paginator(ordered, 50).get_page(request.GET.get("page"))
    rows = [(hit, marked(hit.sentence.text, {"evidence": hit.marks})) for hit in page]
    return {"search": search, "job": job, "page": page, "rows": rows}


def save_checked_hits(request: DatasetRequest, search: TextSearch) -> HttpResponse | None:
    """The way to the next page of hits, if there is one."""
    searches.check_hits(
        search, request.user, ids_in(request.POST, "shown"), ids_in(request.POST, "struck")
    )
    messages.success(request, "Checked hits saved.")
    page = hits_context(request, search)["page"]
    return redirect(f"{request.path}?page={page.next_page_number()}") if page.has_next() else None
