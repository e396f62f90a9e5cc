from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import DatasetRequest, requires
from common.forms import words_in
from common.paging import capped_page
from curation.models import Rule
from curation.ontology.findings import Ontology
from curation.permissions import TAG_SENTENCES
from curation.suggestions.highlighting import marked
from curation.suggestions.source_rows import source_rows
from curation.tagging.attributes import CHOICES, Attributes, attributes_by_sentence
from curation.tagging.sentence_search import STATES, find_sentences
from curation.visibility import Visible

EXAMS_LISTED = 20


@requires(TAG_SENTENCES)
def sentence_table(request: DatasetRequest) -> HttpResponse:
    visible = Visible(request.user, request.dataset)
    ontology = Ontology(request.dataset)
    asked = request.GET
    wanted = {name: asked.get(name, "") for name in CHOICES}
    states = find_sentences(
        visible, words_in(asked, "search"), asked.get("state", ""), asked.get("finding", ""), wanted
    )
    page = capped_page(visible.commonest_first(states), 50, asked.get("page"))
    shown = visible.show(page)
    attributes = attributes_by_sentence(request.dataset, ontology, shown)
    context = {
        "page": page,
        "rows": [
            (
                each,
                ontology.describe(each.decision),
                ontology.describe(each.suggestion),
                _in_words(attributes[each.pk], ontology),
            )
            for each in shown
        ],
        "states": STATES,
        "attribute_filters": [(name, CHOICES[name], wanted[name]) for name in CHOICES],
        "findings": ontology.live,
        "withheld": visible.withheld,
    }
    return render(request, "curation/sentences.html", context)


@requires(TAG_SENTENCES)
def sentence_page(request: DatasetRequest, sentence_id: int) -> HttpResponse:
    visible = Visible(request.user, request.dataset)
    ontology = Ontology(request.dataset)
    [sentence] = visible.show([get_object_or_404(visible.sentences(), pk=sentence_id)])
    places = visible.occurrences().filter(sentence=sentence_id)
    exams = places.values_list("report__exam", "report__exam__source_id")[:EXAMS_LISTED]
    history = visible.tags().filter(sentence=sentence_id).select_related("user").reverse()
    matching = visible.rules().filter(matches__sentence=sentence_id)
    attributes = attributes_by_sentence(request.dataset, ontology, [sentence])
    marks = {"unexplained": sentence.unexplained, "evidence": sentence.evidence}
    context = {
        "sentence": sentence,
        "pieces": marked(sentence.text, marks),
        "verdict": ontology.describe(sentence.decision),
        "sources": source_rows(sentence, ontology),
        "attributes": _in_words(attributes[sentence.pk], ontology),
        "history": [(tag, ontology.describe(tag.decision)) for tag in history],
        "rules": matching.exclude(state=Rule.State.REVOKED),
        "exams": dict(exams).items(),
        "withheld": visible.withheld,
    }
    return render(request, "curation/sentence.html", context)


def _in_words(attributes: Attributes, ontology: Ontology) -> str:
    return "; ".join(
        f"{ontology.names[key]}: {', '.join(values.values())}" for key, values in attributes.items()
    )
