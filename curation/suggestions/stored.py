"""What each source suggests for a sentence, as kept on the sentence's row.

The leading suggestion has the columns that the queue and label sets read. The rest are beside it.
"""

import operator
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from django.db.models import F, QuerySet
from numpy.typing import NDArray

from accounts.models import Dataset
from common.bulk import Among, integer_columns
from corpus.links import Ids
from curation.language.decisions import Decision
from curation.models import SentenceState, Tagging
from curation.ontology.findings import Ontology
from curation.sentence_states import lock_tagging, save_remaining_states
from curation.suggestions.sources.interface import (
    LEXICON,
    SOURCE_TITLES,
    Choice,
    Suggestion,
    choose,
)
from jobs.claims import Claim

SUGGESTION_FIELDS = (
    "suggested_kind",
    "suggested_findings",
    "suggested_by",
    "is_learned",
    "evidence",
    "sureness",
    "other_suggestions",
    "sources_disagree",
)
# Each round of learning moves every sureness a little, which is not worth writing every row for.
SURENESS_STEP = 0.025
DISAGREEMENT_LIFT = 2.0

_stored_values = operator.attrgetter(*SUGGESTION_FIELDS)


def suggestions_of(state: SentenceState) -> list[Suggestion]:
    suggestions = [Suggestion.from_json(stored) for stored in state.other_suggestions]
    if state.suggested_by:
        evidence = [(start, end) for start, end in state.evidence]
        suggestions.append(
            Suggestion(state.suggested_by, state.suggestion, evidence, state.sureness)
        )
    return suggestions


def set_choice(state: SentenceState, choice: Choice) -> None:
    leading = choice.leading or Suggestion(source="")
    state.suggested_kind, state.suggested_findings = leading.decision or ("", {})
    state.suggested_by = leading.source
    state.is_learned = leading.source not in ("", LEXICON)
    state.evidence = [list(span) for span in leading.evidence]
    state.sureness = leading.sureness
    state.other_suggestions = [each.as_json() for each in choice.others]
    state.sources_disagree = choice.disagree


def learned_suggestions(sentence_ids: Collection[int]) -> dict[int, list[Suggestion]]:
    """Those of every source but the lexicon, for the sentences that have any."""
    states = _states(sentence_ids).exclude(is_learned=False, other_suggestions=[])
    return {
        state.pk: [each for each in suggestions_of(state) if each.source != LEXICON]
        for state in states
    }


def decisions_by_source(
    dataset: Dataset, sentence_ids: Collection[int]
) -> dict[str, dict[int, Decision]]:
    """By source and then by sentence, also for a source that is switched off.

    An abstention has no entry. The decisions have yet to be resolved through the ontology.
    """
    decisions: dict[str, dict[int, Decision]] = {source: {} for source in SOURCE_TITLES}
    for state in _states(sentence_ids).filter(dataset=dataset).iterator():
        for each in suggestions_of(state):
            if each.decision:
                decisions[each.source][state.pk] = each.decision
    return decisions


def disagreement_lift(dataset: Dataset, sentence_ids: Ids) -> NDArray[np.floating]:
    """For each sentence, by what to multiply its worth in the queue."""
    disputed = dataset.sentence_states.filter(wants_tag=True, sources_disagree=True)
    is_disputed = np.isin(sentence_ids, integer_columns(disputed.values_list("pk"))[0])
    return np.where(is_disputed, DISAGREEMENT_LIFT, 1.0)


def store_suggestions(
    claim: Claim, ontology: Ontology, suggestions: Mapping[int, Suggestion | None]
) -> int:
    """Put each in the place of its source's earlier one, and choose which leads.

    With None, a sentence's suggestions are only chosen among again. Returns the rows changed.
    """
    with claim.writing():
        order = lock_tagging(claim.dataset).source_order
        changed = []
        is_new_decision = False
        for state in _states(suggestions).order_by("pk"):
            before, decided = _stored_values(state), state.suggestion
            by_source = {each.source: each for each in suggestions_of(state)}
            new = suggestions[state.pk]
            if new and not _is_much_the_same(by_source.get(new.source), new):
                by_source[new.source] = new
            set_choice(state, choose(by_source.values(), order, ontology.resolve))
            if _stored_values(state) != before:
                changed.append(state)
                is_new_decision |= state.suggestion != decided
        save_remaining_states(changed, SUGGESTION_FIELDS)
        if is_new_decision:
            tagging = Tagging.objects.filter(pk=claim.dataset.pk)
            tagging.update(suggestions_revision=F("suggestions_revision") + 1)
    return len(changed)


def _is_much_the_same(old: Suggestion | None, new: Suggestion) -> bool:
    if old is None or abs(old.sureness - new.sureness) > SURENESS_STEP:
        return False
    return replace(old, sureness=new.sureness) == new


def _states(sentence_ids: Collection[int]) -> QuerySet[SentenceState]:
    return SentenceState.objects.filter(Among("pk", sentence_ids))
