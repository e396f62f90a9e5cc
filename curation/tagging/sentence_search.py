from django.db.models import Q, QuerySet

from accounts.models import Dataset, User
from corpus.embargoes import sentence_is_visible
from curation.language.decisions import Kind
from curation.models import SentenceState, Source
from curation.ontology.findings import Ontology

STATES = {
    "undecided": Q(kind=""),
    "tagged": Q(source__in=[Source.TAGS, Source.ADJUDICATION]),
    "decided by a rule": Q(source=Source.RULE),
    "disputed": Q(source=Source.DISPUTE),
    **{kind.value: Q(kind=kind) for kind in Kind},
}


def find_sentences(
    user: User, dataset: Dataset, words: list[str], state: str, finding: str
) -> QuerySet[SentenceState]:
    """`finding` is a key that a sentence's verdict has, or without one its suggestion."""
    found = dataset.sentence_states.filter(
        sentence_is_visible(user, dataset),
        STATES.get(state, Q()),
        *(Q(sentence__text__icontains=word) for word in words),
    )
    if finding:
        keys = Ontology(dataset).keys_behind(finding.replace("\0", ""))
        suggested = Q(kind="", suggested_findings__has_any_keys=keys)
        found = found.filter(Q(findings__has_any_keys=keys) | suggested)
    return found
