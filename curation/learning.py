"""Turning people's tags into better suggestions and into proposed rules."""

from django.db.models import Q

from common.batches import batches
from curation.language.learning import MIN_EXAMPLES, Classifier, Example, mine_phrases
from curation.language.matching import parse_sentence
from curation.language.words import character_spans
from curation.models import Rule, Source, Standing
from curation.standings import save_standings
from curation.suggesting import BATCH_SIZE, SUGGESTION_FIELDS, texts_of
from curation.verdicts import Verdict
from jobs.claims import Claim

MINED_FROM = 20_000  # undecided sentences: enough to find any phrase worth a rule


def learn_from_tags(claim: Claim, verdicts: dict[int, Verdict]) -> None:
    tagged = {
        pk: verdict.decision
        for pk, verdict in verdicts.items()
        if verdict.decision and verdict.source in (Source.TAGS, Source.ADJUDICATION)
    }
    silent = claim.dataset.standings.filter(Q(suggested_kind="") | Q(is_learned=True))
    if len(tagged) < MIN_EXAMPLES and not silent.filter(is_learned=True).exists():
        return
    claim.progress("Learning from tags")
    examples = {pk: (parse_sentence(text), tagged[pk]) for pk, text in texts_of(sorted(tagged))}
    silent_ids = list(silent.order_by("pk").values_list("pk", flat=True))
    _suggest(claim, Classifier(list(examples.values())), silent_ids)
    undecided = [pk for pk in silent_ids if pk not in verdicts][:MINED_FROM]
    _propose(claim, [examples[pk] for pk in silent_ids if pk in examples], undecided)


def _suggest(claim: Claim, classifier: Classifier, sentence_ids: list[int]) -> None:
    for batch in batches(texts_of(sentence_ids), BATCH_SIZE):
        standings = []
        for pk, text in batch:
            standing = Standing(sentence_id=pk, dataset=claim.dataset)
            if guess := classifier.guess(parse_sentence(text)):
                standing.suggested_kind, standing.suggested_findings = guess.decision
                standing.evidence = character_spans(text, guess.evidence)
                # Below anything that the lexicon suggests.
                standing.is_learned, standing.sureness = True, guess.probability / 2
            standings.append(standing)
        with claim.writing():
            save_standings(standings, SUGGESTION_FIELDS)


def _propose(claim: Claim, examples: list[Example], undecided: list[int]) -> None:
    parses = [parse_sentence(text) for _, text in texts_of(undecided)]
    proposals = [
        Rule(
            dataset=claim.dataset,
            name=f"\N{LEFT DOUBLE QUOTATION MARK}{phrase[:100]}\N{RIGHT DOUBLE QUOTATION MARK}",
            pattern=phrase,
            kind=decision.kind,
            findings=decision.findings,
            origin=f"tags:{phrase[:100]}",
        )
        for phrase, decision in mine_phrases(examples, parses)
    ]
    with claim.writing():
        Rule.objects.bulk_create(proposals, ignore_conflicts=True)
