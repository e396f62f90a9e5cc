"""Finding sentences by their words, verdicts and findings."""

from django.db.models import Q, QuerySet

from curation.language.decisions import Kind
from curation.models import SentenceState, Source
from curation.ontology.findings import Ontology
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
    visible: Visible, words: list[str], state: str, finding: str
) -> QuerySet[SentenceState]:
    """`finding` is a key that a sentence's verdict has, or without one its suggestion."""
    found = visible.sentences().filter(STATES.get(state, Q()), visible.has_words(words))
    if finding:
        keys = Ontology(visible.dataset).keys_behind(finding.replace("\0", ""))
        suggested = Q(kind="") & visible.is_suggested(keys)
        found = found.filter(Q(findings__has_any_keys=keys) | suggested)
    return found
