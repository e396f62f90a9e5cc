"""What the tagging page shows for one family of sentences."""

from django.db.models import Max, Q
from pydantic import BaseModel, Field

from accounts.models import Dataset, User
from common.limit_per_group import limit_per_group
from curation.language.decisions import Decision
from curation.models import Tag
from curation.ontology.findings import Ontology
from curation.suggestions.highlighting import Pieces, differences, marked
from curation.suggestions.source_rows import SourceRow, proposer_of, source_rows
from curation.tagging.attributes import Attributes, shown_attributes, tagged_attributes
from curation.tagging.queue import Selection
from curation.tagging.verdicts import current_tags
from curation.visibility import ShownSentence, Visible

CONTEXTS = 2
CONTEXT_CHARACTERS = 260


class Proposal(BaseModel):
    kind: str
    findings: dict[str, str]


class Relative(BaseModel):
    id: int
    reports: int
    pieces: Pieces


class Offer(BaseModel):
    id: int
    reports: int
    pieces: Pieces
    proposal: Proposal | None
    proposer: str
    sources: list[SourceRow]  # only where they disagree
    attributes: Attributes
    family: list[Relative]
    contexts: list[Pieces]
    # These two are only for someone who settles the sentence. Others tag it blind.
    earlier_tags: list[str] = Field(default=[], serialization_alias="opinions")
    last_tag: int | None = None


def describe_offers(
    visible: Visible, selection: Selection, families: list[list[ShownSentence]]
) -> list[Offer]:
    ontology = Ontology(visible.dataset)
    places = visible.occurrences().values_list("sentence", "report__text", "start", "end")
    leads = [family[0].pk for family in families]
    contexts: dict[int, dict[str, Pieces]] = {pk: {} for pk in leads}  # by the report's text
    for pk, report, start, end in limit_per_group(places, "sentence", leads, 3 * CONTEXTS):
        contexts[pk][report] = _context(report, start, end)
    offers = []
    for lead, *others in families:
        proposed, proposer = _proposal(lead, selection)
        corrected: Attributes = {}
        if selection.shows_tags:
            tagged = tagged_attributes(visible.dataset, ontology, Q(sentence=lead.pk))
            corrected = tagged.get(lead.pk, {})
        offer = Offer(
            id=lead.pk,
            reports=lead.reports,
            pieces=marked(lead.text, {"unexplained": lead.unexplained, "evidence": lead.evidence}),
            proposal=Proposal(**ontology.resolve(proposed)._asdict()) if proposed else None,
            proposer=proposer,
            sources=source_rows(lead, ontology) if lead.sources_disagree else [],
            attributes=shown_attributes(lead.attributes, corrected, ontology),
            family=[
                Relative(id=each.pk, reports=each.reports, pieces=differences(each.text, lead.text))
                for each in others
            ],
            contexts=list(contexts[lead.pk].values())[:CONTEXTS],
        )
        if selection.shows_tags:
            history = Tag.objects.filter(sentence=lead.pk)
            offer.last_tag = history.aggregate(last=Max("pk", default=0))["last"]
            offer.earlier_tags = _tags_in_words(visible.dataset, ontology, lead.pk)
        offers.append(offer)
    return offers


def _proposal(sentence: ShownSentence, selection: Selection) -> tuple[Decision | None, str]:
    """What Enter would save, and where it comes from."""
    if sentence.decision and (selection.rule or selection.sentence):
        return sentence.decision, f"Now, by {sentence.source}"
    return sentence.suggestion, proposer_of(sentence)


def _context(report: str, start: int, end: int) -> Pieces:
    before, after = report[:start], report[end:]
    if len(before) > CONTEXT_CHARACTERS:
        before = "\N{HORIZONTAL ELLIPSIS} " + before[-CONTEXT_CHARACTERS:].partition(" ")[2]
    if len(after) > CONTEXT_CHARACTERS:
        after = after[:CONTEXT_CHARACTERS].rpartition(" ")[0] + " \N{HORIZONTAL ELLIPSIS}"
    return [(before, ""), (report[start:end], "here"), (after, "")]


def _tags_in_words(dataset: Dataset, ontology: Ontology, sentence: int) -> list[str]:
    return [
        f"{User.objects.get(pk=tag.user)}: {ontology.describe(tag.decision)}"
        for _, tags in current_tags(dataset, ontology, Q(sentence=sentence))
        for tag in tags
    ]
