from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import DatasetRequest, requires
from common.forms import words_in
from common.paging import capped_page
from corpus.embargoes import sentence_is_visible, visible_occurrences
from curation.models import Rule
from curation.ontology.findings import Ontology
from curation.permissions import TAG_SENTENCES
from curation.suggestions.highlighting import marked
from curation.tagging.sentence_search import STATES, find_sentences


@requires(TAG_SENTENCES)
def sentence_table(request: DatasetRequest) -> HttpResponse:
    dataset, ontology = request.dataset, Ontology(request.dataset)
    asked = request.GET
    states = find_sentences(
        request.user,
        dataset,
        words_in(asked, "search"),
        asked.get("state", ""),
        asked.get("finding", ""),
    )
    ordered = states.select_related("sentence").order_by("-reports", "pk")
    page = capped_page(ordered, 50, request.GET.get("page"))
    rows = [
        (row, ontology.describe(row.decision), ontology.describe(row.suggestion)) for row in page
    ]
    context = {"page": page, "rows": rows, "states": STATES, "findings": ontology.live}
    return render(request, "curation/sentences.html", context)


@requires(TAG_SENTENCES)
def sentence_page(request: DatasetRequest, sentence_id: int) -> HttpResponse:
    dataset, ontology = request.dataset, Ontology(request.dataset)
    visible = dataset.sentence_states.filter(sentence_is_visible(request.user, dataset))
    state = get_object_or_404(visible, pk=sentence_id)
    sentence = state.sentence
    places = visible_occurrences(request.user, dataset).filter(
        sentence=sentence, report__is_current=True
    )
    context = {
        "state": state,
        "pieces": marked(
            sentence.text, {"unexplained": state.unexplained, "evidence": state.evidence}
        ),
        "verdict": ontology.describe(state.decision),
        "suggestion": ontology.describe(state.suggestion),
        "history": [
            (tag, ontology.describe(tag.decision))
            for tag in sentence.tags.select_related("user").reverse()
        ],
        "rules": dataset.rules.filter(matches__sentence=sentence).exclude(state=Rule.State.REVOKED),
        "exams": dict(places.values_list("report__exam", "report__exam__source_id")[:20]).items(),
    }
    return render(request, "curation/sentence.html", context)
