"""The worker's reading of sentences: suggestions and rule matches, stored for pages to use."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from more_itertools import chunked

from common.bulk import insert_rows, integer_columns
from corpus.links import Ids
from corpus.models import Sentence
from curation.language.attributes import attributes_of
from curation.language.rule_matching import Match, RuleMatcher
from curation.language.suggester import Reading, Suggester
from curation.language.words import character_spans
from curation.models import Rule, RuleMatch, SentenceState
from curation.ontology.findings import Ontology
from curation.sentence_states import lock_tagging, save_states, still_stored
from curation.suggestions.sources.interface import LEXICON, Suggestion, choose
from curation.suggestions.stored import SUGGESTION_FIELDS, learned_suggestions, set_choice
from jobs.claims import Claim

BATCH_SIZE = 500
MATCH_COLUMNS = ("rule_id", "sentence_id", "hedged", "concerns", "settles", "marks")
READING_FIELDS = (*SUGGESTION_FIELDS, "read_with", "unexplained", "family", "attributes")


def read_what_is_stale(claim: Claim, ontology: Ontology, sentence_ids: Ids) -> None:
    """Bring suggestions and matches up to date with the sentences, the lexicon and the rules."""
    dataset, version = claim.dataset, ontology.lexicon_version
    current = dataset.sentence_states.filter(read_with=version).values_list("pk")
    already_read = integer_columns(current)[0]
    unread = np.setdiff1d(sentence_ids, already_read, assume_unique=True)
    rules = list(dataset.rules.exclude(state=Rule.State.REVOKED))
    unmatched = [rule for rule in rules if rule.matched_with != version]
    if not len(unread) and not unmatched:
        return

    claim.progress("Reading sentences", 0)
    suggester = Suggester(ontology.lexicon)
    if len(unread):
        _read(claim, ontology, suggester, sorted(unread.tolist()), rules, version)
    if unmatched:
        # Also those that no current report has, since an undo can bring one back.
        _read(claim, ontology, suggester, sorted(already_read.tolist()), unmatched, version=None)
    with claim.writing():
        dataset.rules.filter(pk__in=[rule.pk for rule in unmatched]).update(matched_with=version)


def texts_of(sentence_ids: Sequence[int]) -> Iterator[tuple[int, str]]:
    for batch in chunked(sentence_ids, BATCH_SIZE):
        yield from Sentence.objects.filter(pk__in=batch).order_by("pk").values_list("pk", "text")


def _read(
    claim: Claim,
    ontology: Ontology,
    suggester: Suggester,
    sentence_ids: list[int],
    rules: list[Rule],
    version: str | None,
) -> None:
    """Store the rules' matches and, given the lexicon's `version`, the suggestions."""
    matcher = RuleMatcher({str(rule.pk): (rule.pattern, rule.decision) for rule in rules})
    for number, batch in enumerate(chunked(texts_of(sentence_ids), BATCH_SIZE)):
        claim.progress("Reading sentences", number * BATCH_SIZE / len(sentence_ids))
        readings = {pk: suggester.read(text) for pk, text in batch}
        matches = {pk: list(matcher.matches(reading)) for pk, reading in readings.items()}
        with claim.writing():
            # Two jobs that read the same sentences take turns.
            order = lock_tagging(claim.dataset).source_order
            remaining = still_stored(readings)
            if version:
                learned = learned_suggestions(remaining)
                states = []
                for pk in sorted(remaining):
                    state = _state(claim, pk, readings[pk], version)
                    suggestions = [_suggestion(readings[pk]), *learned.get(pk, [])]
                    set_choice(state, choose(suggestions, order, ontology.resolve))
                    states.append(state)
                save_states(states, READING_FIELDS)
            RuleMatch.objects.filter(rule__in=rules, sentence__in=readings).delete()
            rows = [_match_row(pk, match) for pk in sorted(remaining) for match in matches[pk]]
            insert_rows(RuleMatch, MATCH_COLUMNS, rows)


def _match_row(sentence_id: int, match: Match) -> tuple[object, ...]:
    marks = json.dumps(match.marks)
    return int(match.rule), sentence_id, match.hedged, match.concerns, match.settles, marks


def _state(claim: Claim, sentence_id: int, reading: Reading, version: str) -> SentenceState:
    # In another language every word is unknown, and marking them all would say nothing.
    unread = reading.unexplained + reading.unknown if reading.in_english else []
    return SentenceState(
        sentence_id=sentence_id,
        dataset=claim.dataset,
        read_with=version,
        unexplained=character_spans(reading.text, unread),
        family=reading.family,
        attributes=attributes_of(reading),
    )


def _suggestion(reading: Reading) -> Suggestion:
    evidence = character_spans(reading.text, reading.evidence)
    return Suggestion(LEXICON, reading.decision, evidence, reading.sureness)
