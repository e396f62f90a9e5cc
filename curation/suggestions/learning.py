"""Turning people's tags into better suggestions and into proposed rules."""

from collections.abc import Container

from django.db.models import Q
from more_itertools import chunked

from curation.language.decisions import Decision
from curation.language.learning import MIN_EXAMPLES, Classifier, Example, mine_phrases
from curation.language.matching import parse_sentence
from curation.language.words import character_spans
from curation.models import Rule, SentenceState
from curation.sentence_states import save_remaining_states
from curation.suggestions.suggesting import BATCH_SIZE, SUGGESTION_FIELDS, texts_of
from jobs.claims import Claim

MINED_FROM = 20_000  # undecided sentences: enough to find any phrase worth a rule


def learn_from_tags(
    claim: Claim, tagged: dict[int, Decision], decided: Container[int], withheld: Container[int]
) -> None:
    """`tagged` holds what people decided. `decided` also has the sentences that rules decide.

    What is learned reaches everyone's labels, so the `withheld` sentences teach nothing.
    """
    tagged = {pk: decision for pk, decision in tagged.items() if pk not in withheld}
    silent = claim.dataset.sentence_states.filter(Q(suggested_kind="") | Q(is_learned=True))
    if len(tagged) < MIN_EXAMPLES and not silent.filter(is_learned=True).exists():
        return
    claim.progress("Learning from tags")
    examples = {pk: (parse_sentence(text), tagged[pk]) for pk, text in texts_of(sorted(tagged))}
    silent_ids = list(silent.order_by("pk").values_list("pk", flat=True))
    _suggest(claim, Classifier(list(examples.values())), silent_ids)
    undecided = [pk for pk in silent_ids if pk not in decided and pk not in withheld]
    _propose(claim, [examples[pk] for pk in silent_ids if pk in examples], undecided[:MINED_FROM])


def _suggest(claim: Claim, classifier: Classifier, sentence_ids: list[int]) -> None:
    for batch in chunked(texts_of(sentence_ids), BATCH_SIZE):
        states = []
        for pk, text in batch:
            state = SentenceState(sentence_id=pk, dataset=claim.dataset)
            if guess := classifier.guess(parse_sentence(text)):
                state.suggested_kind, state.suggested_findings = guess.decision
                state.evidence = character_spans(text, guess.evidence)
                # Below anything that the lexicon suggests.
                state.sureness = guess.probability / 2
                state.is_learned = True
            states.append(state)
        with claim.writing():
            save_remaining_states(states, SUGGESTION_FIELDS)


def _propose(claim: Claim, examples: list[Example], undecided: list[int]) -> None:
    parses = [parse_sentence(text) for _, text in texts_of(undecided)]
    proposals = [
        Rule(
            dataset=claim.dataset,
            name=f"\N{LEFT DOUBLE QUOTATION MARK}{phrase[:100]}\N{RIGHT DOUBLE QUOTATION MARK}",
            pattern=phrase,
            kind=decision.kind,
            findings=decision.findings,
            origin=Rule.LEARNED + phrase[:100],
        )
        for phrase, decision in mine_phrases(examples, parses)
    ]
    with claim.writing():
        Rule.objects.bulk_create(proposals, ignore_conflicts=True)
