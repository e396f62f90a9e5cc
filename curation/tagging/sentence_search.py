"""Finding sentences by their words, verdicts and findings."""

from django.db.models import Q, QuerySet

from common.bulk import Among
from curation.language.decisions import Decision, Kind
from curation.models import SentenceState, Source
from curation.ontology.findings import Ontology
from curation.tagging.attributes import attributes_in, sentences_by_attributes
from curation.visibility import Visible

# The first four count what the progress page counts, which is the sentences of current reports.
IS_CURRENT = ~Q(reports=0)
STATES = {
    "undecided": IS_CURRENT & Q(kind=""),
    "tagged": IS_CURRENT & Q(source__in=[Source.TAGS, Source.ADJUDICATION]),
    "decided by a rule": IS_CURRENT & Q(source=Source.RULE),
    "disputed": IS_CURRENT & Q(source=Source.DISPUTE),
    "positive": Q(kind=Kind.POSITIVE),
    "negative": Q(kind=Kind.NEGATIVE),
    "neutral": Q(kind=Kind.NEUTRAL),
    "ambiguous": Q(kind=Kind.AMBIGUOUS),
    "in no current report": ~IS_CURRENT,
}


def find_sentences(
    visible: Visible, words: list[str], state: str, finding: str, attributes: dict[str, str]
) -> QuerySet[SentenceState]:
    """`finding` is a key that a sentence's verdict has, or without one its suggestion.

    That finding, or any if none is named, must have each of the `attributes` that is not empty.
    """
    found = visible.sentences().filter(STATES.get(state, Q()), visible.has_words(words))
    if finding:
        keys = Ontology(visible.dataset).keys_behind(finding.replace("\0", ""))
        suggested = Q(kind="") & visible.is_suggested(keys)
        found = found.filter(Q(findings__has_any_keys=keys) | suggested)
    if wanted := {name: value for name, value in attributes.items() if value}:
        found = found.filter(Among("pk", _having(visible, found, finding, wanted)))
    return found


def _having(
    visible: Visible, states: QuerySet[SentenceState], finding: str, wanted: dict[str, str]
) -> list[int]:
    ontology = Ontology(visible.dataset)
    finding = ontology.successors.get(finding, finding)
    suggested = states.filter(Q(kind="") & visible.is_suggested(list(ontology.names)))
    having = []
    for own, field in (
        (states.filter(kind=Kind.POSITIVE), "findings"),
        (suggested, "suggested_findings"),
    ):
        groups = sentences_by_attributes(visible.dataset, ontology, own, field)
        for read, tagged, [findings], sentences in groups:
            stated = attributes_in(Decision(Kind.POSITIVE, findings), read, tagged, ontology)
            candidates = [stated.get(finding, {})] if finding else list(stated.values())
            if any(wanted.items() <= values.items() for values in candidates):
                having += sentences
    return having
