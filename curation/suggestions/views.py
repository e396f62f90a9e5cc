from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from accounts.access import DatasetRequest, requires
from common.refusal import Refusal
from curation.suggestions import questions
from curation.suggestions.classifying import CLASSIFY, request_classifying
from curation.suggestions.forms import PLACES, AskForm, SourceOrderForm
from curation.suggestions.overview import overview_of
from curation.suggestions.permissions import (
    ASK_LANGUAGE_MODEL,
    ORDER_SOURCES,
    SEE_SOURCES,
    TRAIN_CLASSIFIER,
)
from curation.suggestions.source_order import REORDER, set_source_order
from curation.suggestions.sources.encoder_classifier import MIN_OF_EACH

# A first job measures what the rest will take, and shows whether the answers are any good.
TRIAL_SENTENCES = 200


@requires(SEE_SOURCES)
def sources_page(request: DatasetRequest) -> HttpResponse:
    jobs = request.dataset.jobs
    context: dict[str, object] = {
        "reordering": jobs.filter(kind=REORDER).first(),
        "classifying": jobs.filter(kind=CLASSIFY).first(),
        "asking": jobs.filter(kind=questions.ASK).first(),
        "fewest_tags": MIN_OF_EACH,
    }
    overview = overview_of(request.dataset)  # after the jobs, whose results it shows
    context["overview"] = overview
    order = dict(zip(PLACES, overview.order, strict=False))
    context["order_form"] = SourceOrderForm(initial={**order, "seen": overview.order_version})
    if model := overview.language_model:
        sentences = model.cost.sentences
        if not model.answered:
            sentences = min(sentences, TRIAL_SENTENCES)
        initial = {"sentences": sentences, "seen": model.version}
        context["ask_form"] = AskForm(initial=initial, auto_id="ask-%s")
    return render(request, "suggestions/sources.html", context)


@require_POST
@requires(ORDER_SOURCES)
def order_sources(request: DatasetRequest) -> HttpResponse:
    form = SourceOrderForm(request.POST)
    if not form.is_valid():
        raise Refusal("Choose at least one source, and none twice.")
    set_source_order(request.dataset, request.user, form.order, form.cleaned_data["seen"])
    messages.success(request, "The order of the sources is saved.")
    return redirect("sources", request.dataset.slug)


@require_POST
@requires(TRAIN_CLASSIFIER)
def train_classifier(request: DatasetRequest) -> HttpResponse:
    request_classifying(request.dataset, request.user)
    return redirect("sources", request.dataset.slug)


@require_POST
@requires(ASK_LANGUAGE_MODEL)
def ask_language_model(request: DatasetRequest) -> HttpResponse:
    form = AskForm(request.POST)
    if not form.is_valid():
        raise Refusal("Say how many sentences to send, as a whole number.")
    given = form.cleaned_data
    questions.request_answers(request.dataset, request.user, given["sentences"], given["seen"])
    return redirect("sources", request.dataset.slug)


@require_POST
@requires(ASK_LANGUAGE_MODEL)
def forget_faults(request: DatasetRequest) -> HttpResponse:
    count = questions.forget_faults(request.dataset, request.user)
    messages.success(request, f"{count:,} sentence{pluralize(count)} can be sent again.")
    return redirect("sources", request.dataset.slug)
