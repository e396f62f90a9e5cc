"""What the tagging page shows for one family of sentences."""

from typing import Any

from django.db.models import Q

from accounts.models import Dataset, User
from common.limit_per_group import limit_per_group
from corpus.embargoes import visible_occurrences
from corpus.report_text.sentences import LABELLED_SECTIONS
from curation.models import SentenceState
from curation.ontology.findings import Ontology
from curation.suggestions.highlighting import Pieces, differences, marked
from curation.tagging.queue import Selection
from curation.tagging.verdicts import current_tags

CONTEXTS = 2
CONTEXT_CHARACTERS = 260


def describe_offers(
    dataset: Dataset, user: User, selection: Selection, families: list[list[SentenceState]]
) -> list[dict[str, Any]]:
    ontology = Ontology(dataset)
    occurrences = visible_occurrences(user, dataset).filter(
        section__in=LABELLED_SECTIONS, report__is_current=True
    )
    places = occurrences.values_list("sentence", "report__text", "start", "end")
    leads = [family[0].pk for family in families]
    contexts: dict[int, dict[str, Pieces]] = {pk: {} for pk in leads}  # by the report's text
    for pk, report, start, end in limit_per_group(places, "sentence", leads, 3 * CONTEXTS):
        contexts[pk][report] = _context(report, start, end)
    cards = []
    for lead, *others in families:
        text = lead.sentence.text
        proposal = (
            lead.decision or lead.suggestion
            if selection.rule or selection.sentence
            else lead.suggestion
        )
        cards.append(
            {
                "id": lead.pk,
                "reports": lead.reports,
                "pieces": marked(
                    text, {"unexplained": lead.unexplained, "evidence": lead.evidence}
                ),
                "proposal": proposal and ontology.resolve(proposal)._asdict(),
                "proposer": _proposer(lead, selection),
                "family": [
                    {"id": o.pk, "reports": o.reports, "pieces": differences(o.sentence.text, text)}
                    for o in others
                ],
                "contexts": list(contexts[lead.pk].values())[:CONTEXTS],
                "opinions": _tags_in_words(dataset, ontology, lead) if selection.shows_tags else [],
            }
        )
    return cards


def _proposer(state: SentenceState, selection: Selection) -> str:
    if state.kind and (selection.rule or selection.sentence):
        return f"Now, by {state.source}"
    return "Suggested from earlier tags" if state.is_learned else "Suggested"


def _context(report: str, start: int, end: int) -> Pieces:
    before, after = report[:start], report[end:]
    if len(before) > CONTEXT_CHARACTERS:
        before = "\N{HORIZONTAL ELLIPSIS} " + before[-CONTEXT_CHARACTERS:].partition(" ")[2]
    if len(after) > CONTEXT_CHARACTERS:
        after = after[:CONTEXT_CHARACTERS].rpartition(" ")[0] + " \N{HORIZONTAL ELLIPSIS}"
    return [(before, ""), (report[start:end], "here"), (after, "")]


def _tags_in_words(dataset: Dataset, ontology: Ontology, state: SentenceState) -> list[str]:
    return [
        f"{User.objects.get(pk=tag.user)}: {ontology.describe(tag.decision)}"
        for _, tags in current_tags(dataset, ontology, Q(sentence=state.pk))
        for tag in tags
    ]
