"""What the classifier and the language model are given to learn from."""

from django.db.models import Q

from accounts.models import Dataset
from curation.language.decisions import Decision
from curation.models import REPORTS_IN, Source
from curation.ontology.findings import Ontology
from curation.suggestions.sources.interface import FindingInWords, Tagged

# More would slow each round of learning, and add little.
MOST_TAGS = 10_000


def findings_in_words(ontology: Ontology) -> list[FindingInWords]:
    return [FindingInWords(each.key, each.name, each.definition) for each in ontology.live]


def tagged_sentences(dataset: Dataset, ontology: Ontology) -> dict[int, Tagged]:
    """By id, the most frequent of the sentences that people have decided.

    What is learned reaches everyone's labels, so a sentence that is withheld from any reader of an
    open study teaches nothing.
    """
    states = dataset.sentence_states.filter(source__in=[Source.TAGS, Source.ADJUDICATION])
    withheld = set(dataset.embargoes.values_list("split", flat=True))
    if withheld:
        is_open = Q(pk__in=[])
        for split in REPORTS_IN.keys() - withheld:
            is_open |= Q(**{f"{REPORTS_IN[split]}__gt": 0})
        states = states.filter(is_open)
    commonest = states.order_by("-reports", "pk")[:MOST_TAGS]
    rows = commonest.values_list("pk", "sentence__text", "kind", "findings")
    return {
        pk: Tagged(text, ontology.resolve(Decision(kind, findings)))
        for pk, text, kind, findings in sorted(rows)
    }
