from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import DatasetRequest, requires
from accounts.models import Role
from common.forms import words_in
from corpus.embargoes import sentence_is_visible, visible_occurrences
from curation.language.decisions import Kind
from curation.marking import marked
from curation.models import Rule, Source
from curation.ontology import Ontology

STATES = {
    "undecided": Q(kind=""),
    "tagged": Q(source__in=[Source.TAGS, Source.ADJUDICATION]),
    "decided by a rule": Q(source=Source.RULE),
    "disputed": Q(source=Source.DISPUTE),
    **{kind.value: Q(kind=kind) for kind in Kind},
}


@requires(Role.CURATOR)
def sentence_table(request: DatasetRequest) -> HttpResponse:
    dataset, ontology = request.dataset, Ontology(request.dataset)
    standings = dataset.standings.filter(
        sentence_is_visible(request.user, dataset),
        STATES.get(request.GET.get("state", ""), Q()),
        *(Q(sentence__text__icontains=word) for word in words_in(request.GET, "search")),
    )
    if (finding := request.GET.get("finding")) in ontology.names:
        keys = ontology.keys_behind(str(finding))
        suggested = Q(kind="", suggested_findings__has_any_keys=keys)
        standings = standings.filter(Q(findings__has_any_keys=keys) | suggested)
    ordered = standings.select_related("sentence").order_by("-reports", "pk")
    page = Paginator(ordered, 50).get_page(request.GET.get("page"))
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
        "exams": places.values_list("report__exam", "report__exam__source_id").distinct()[:20],
    }
    return render(request, "curation/sentence.html", context)
