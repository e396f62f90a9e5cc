"""Each source's name, suggestion and evidence for one sentence, for pages to show."""

from pydantic import BaseModel

from curation.ontology.findings import Ontology
from curation.suggestions.highlighting import Pieces, marked
from curation.suggestions.sources.interface import (
    CLASSIFIER,
    LANGUAGE_MODEL,
    LEXICON,
    SOURCE_TITLES,
    Suggestion,
)
from curation.visibility import ShownSentence

PROPOSERS = {
    LEXICON: "Suggested by the lexicon",
    LANGUAGE_MODEL: "Suggested by the language model",
    CLASSIFIER: "Suggested from earlier tags, by the classifier",
}


class SourceRow(BaseModel):
    name: str
    says: str
    pieces: Pieces


def proposer_of(sentence: ShownSentence) -> str:
    return PROPOSERS.get(sentence.suggested_by, "Suggested")


def source_rows(sentence: ShownSentence, ontology: Ontology) -> list[SourceRow]:
    """The leading source first. One that abstains has no row."""
    evidence = [(start, end) for start, end in sentence.evidence]
    leading = Suggestion(sentence.suggested_by, sentence.suggestion, evidence)
    return [
        SourceRow(
            name=SOURCE_TITLES[each.source],
            says=ontology.describe(each.decision),
            pieces=marked(sentence.text, {"evidence": each.evidence}),
        )
        for each in [leading, *map(Suggestion.from_json, sentence.other_suggestions)]
        if each.decision
    ]
