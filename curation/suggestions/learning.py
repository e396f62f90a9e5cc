"""Turning people's tags into better suggestions and into proposed rules."""

from collections.abc import Container
from itertools import chain

from django.db.models import Q
from more_itertools import chunked

from curation.language.decisions import Decision
from curation.language.learning import MIN_EXAMPLES, Classifier, Example, mine_phrases
from curation.language.matching import parse_sentence
from curation.language.words import character_spans
from curation.models import Rule
from curation.ontology.findings import Ontology
from curation.sentence_states import tagging_of
from curation.suggestions.classifying import classify_if_due, encoder_serves
from curation.suggestions.sources.interface import CLASSIFIER, LEXICON, Suggestion
from curation.suggestions.stored import store_suggestions
from curation.suggestions.suggesting import BATCH_SIZE, texts_of
from jobs.claims import Claim

MINED_FROM = 20_000  # undecided sentences: enough to find any phrase worth a rule


def learn_from_tags(
    claim: Claim, tagged: dict[int, Decision], decided: Container[int], withheld: Container[int]
) -> None:
    """`tagged` holds what people decided. `decided` also has the sentences that rules decide.

    What is learned reaches everyone's labels, so the `withheld` sentences teach nothing.
    """
    dataset = claim.dataset
    tagged = {pk: decision for pk, decision in tagged.items() if pk not in withheld}
    classify_if_due(dataset, after=claim.job)
    states = dataset.sentence_states
    if len(tagged) < MIN_EXAMPLES and not states.filter(suggested_by=CLASSIFIER).exists():
        return
    claim.progress("Learning from tags")
    examples = {pk: (parse_sentence(text), tagged[pk]) for pk, text in texts_of(sorted(tagged))}
    order = tagging_of(dataset).source_order
    if CLASSIFIER in order and not encoder_serves(dataset):
        _suggest_from_words(claim, Classifier(list(examples.values())), order)
    silent = list(states.exclude(suggested_by=LEXICON).order_by("pk").values_list("pk", flat=True))
    undecided = [pk for pk in silent if pk not in decided and pk not in withheld]
    _propose(claim, [examples[pk] for pk in silent if pk in examples], undecided[:MINED_FROM])


def _suggest_from_words(claim: Claim, classifier: Classifier, order: list[str]) -> None:
    """It speaks only where no earlier source does, since a refresh waits for it."""
    ontology = Ontology(claim.dataset)
    states = claim.dataset.sentence_states.order_by("pk")
    is_taken = Q(suggested_by__in=order[: order.index(CLASSIFIER)])
    outdated = states.filter(is_taken, other_suggestions__icontains=f'"source": "{CLASSIFIER}"')
    left = list(states.exclude(is_taken).values_list("pk", flat=True))
    suggestions = chain(
        ((pk, Suggestion(CLASSIFIER)) for pk in outdated.values_list("pk", flat=True)),
        ((pk, _guess(classifier, text)) for pk, text in texts_of(left)),
    )
    for batch in chunked(suggestions, BATCH_SIZE):
        if encoder_serves(claim.dataset):  # Its job has started meanwhile.
            return
        store_suggestions(claim, ontology, dict(batch))


def _guess(classifier: Classifier, text: str) -> Suggestion:
    guess = classifier.guess(parse_sentence(text))
    if guess is None:
        return Suggestion(CLASSIFIER)
    # Less sure than anything that the lexicon suggests.
    sureness = guess.probability / 2
    return Suggestion(CLASSIFIER, guess.decision, character_spans(text, guess.evidence), sureness)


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
