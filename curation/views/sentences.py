from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import DatasetRequest, requires
from accounts.models import Role
from common.forms import words_in
from common.paging import capped_page
from corpus.embargoes import sentence_is_visible, visible_occurrences
from curation.marking import marked
from curation.models import Rule
from curation.ontology import Ontology
from curation.sentence_search import STATES, find_sentences


@requires(Role.CURATOR)
def sentence_table(request: DatasetRequest) -> HttpResponse:
    dataset, ontology = request.dataset, Ontology(request.dataset)
    asked = request.GET
    standings = find_sentences(
        request.user,
        dataset,
        words_in(asked, "search"),
        asked.get("state", ""),
        asked.get("finding", ""),
    )
    ordered = standings.select_related("sentence").order_by("-reports", "pk")
    page = capped_page(ordered, 50, request.GET.get("page"))
    rows = [
        (row, ontology.describe(row.decision), ontology.describe(row.suggestion)) for row in page
    ]
    context = {"page": page, "rows": rows, "states": STATES, "findings": ontology.live}
    return render(request, "curation/sentences.html", context)


@requires(Role.CURATOR)
def sentence_page(request: DatasetRequest, sentence_id: int) -> HttpResponse:
    dataset, ontology = request.dataset, Ontology(request.dataset)
    visible = dataset.standings.filter(sentence_is_visible(request.user, dataset))
    standing = get_object_or_404(visible, pk=sentence_id)
    sentence = standing.sentence
    places = visible_occurrences(request.user, dataset).filter(
        sentence=sentence, report__is_current=True
    )
    context = {
        "standing": standing,
        "pieces": marked(
            sentence.text, {"unexplained": standing.unexplained, "evidence": standing.evidence}
        ),
        "verdict": ontology.describe(standing.decision),
        "suggestion": ontology.describe(standing.suggestion),
        "history": [
            (tag, ontology.describe(tag.decision))
            for tag in sentence.tags.select_related("user").reverse()
        ],
        "rules": dataset.rules.filter(matches__sentence=sentence).exclude(state=Rule.State.REVOKED),
        "exams": dict(places.values_list("report__exam", "report__exam__source_id")[:20]).items(),
    }
    return render(request, "curation/sentence.html", context)
