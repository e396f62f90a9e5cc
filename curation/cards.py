"""What the tagging page shows for one family of sentences."""

from typing import Any

from django.db.models import Q

from accounts.models import Dataset, User
from common.first_rows import first_rows_of_each
from corpus.embargoes import visible_occurrences
from corpus.formats.sentences import LABELLED_SECTIONS
from curation.marking import Pieces, differences, marked
from curation.models import Standing
from curation.ontology import Ontology
from curation.queue import Selection
from curation.verdicts import standing_opinions

CONTEXTS = 2
CONTEXT_CHARACTERS = 260


def build_cards(
    dataset: Dataset, user: User, selection: Selection, families: list[list[Standing]]
) -> list[dict[str, Any]]:
    ontology = Ontology(dataset)
    occurrences = visible_occurrences(user, dataset).filter(
        section__in=LABELLED_SECTIONS, report__is_current=True
    )
    places = occurrences.values_list("sentence", "report__text", "start", "end")
    leads = [family[0].pk for family in families]
    contexts: dict[int, dict[str, Pieces]] = {pk: {} for pk in leads}  # by the report's text
    for pk, report, start, end in first_rows_of_each(places, "sentence", leads, 3 * CONTEXTS):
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
                "opinions": _opinions(dataset, ontology, lead) if selection.shows_tags else [],
            }
        )
    return cards


def _proposer(standing: Standing, selection: Selection) -> str:
    if standing.kind and (selection.rule or selection.sentence):
        return f"Now, by {standing.source}"
    return "Suggested from earlier tags" if standing.is_learned else "Suggested"


def _context(report: str, start: int, end: int) -> Pieces:
    before, after = report[:start], report[end:]
    if len(before) > CONTEXT_CHARACTERS:
        before = "\N{HORIZONTAL ELLIPSIS} " + before[-CONTEXT_CHARACTERS:].partition(" ")[2]
    if len(after) > CONTEXT_CHARACTERS:
        after = after[:CONTEXT_CHARACTERS].rpartition(" ")[0] + " \N{HORIZONTAL ELLIPSIS}"
    return [(before, ""), (report[start:end], "here"), (after, "")]


def _opinions(dataset: Dataset, ontology: Ontology, standing: Standing) -> list[str]:
    return [
        f"{User.objects.get(pk=opinion.user)}: {ontology.describe(opinion.decision)}"
        for _, opinions in standing_opinions(dataset, ontology, Q(sentence=standing.pk))
        for opinion in opinions
    ]
