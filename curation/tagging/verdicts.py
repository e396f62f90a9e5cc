"""What holds for a sentence: adjudication, else tags, else rules, else a trusted suggestion."""

import itertools
import operator
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Aggregate, Q, QuerySet, TextField

from accounts.models import Dataset
from curation.language.decisions import Decision
from curation.models import Rule, SentenceState, Source
from curation.ontology.findings import Ontology
from curation.rules.deciding import rules_decide, same_labels, sentences_by_matches


class Verdict(NamedTuple):
    decision: Decision | None  # None in a dispute
    source: str
    by: int = 0  # the tag or rule
    taggers: int = 0


class CurrentTag(NamedTuple):
    tag: int
    user: int
    is_adjudication: bool
    decision: Decision


def find_verdicts(
    dataset: Dataset,
    ontology: Ontology,
    sentences: Collection[int] | None = None,
    trust_suggestions: bool = False,
) -> dict[int, Verdict]:
    """By sentence id, for the given sentences or all. An undecided sentence has no entry."""
    chosen = Q() if sentences is None else Q(sentence__in=sentences)
    tagged = {
        sentence: _people_decide(tags) for sentence, tags in current_tags(dataset, ontology, chosen)
    }
    if sentences is not None and tagged.keys() >= set(sentences):
        return tagged

    verdicts: dict[int, Verdict] = {}
    if trust_suggestions:
        for decision, alike in _sentences_by_suggestion(dataset, chosen):
            verdicts |= dict.fromkeys(alike, Verdict(ontology.resolve(decision), Source.SUGGESTION))

    rules = {rule.pk: rule.decision for rule in dataset.rules.filter(state=Rule.State.APPROVED)}
    for matches, alike in sentences_by_matches(rules, chosen):
        if decided := rules_decide(matches, rules):
            verdict = Verdict(ontology.resolve(decided[1]), Source.RULE, decided[0])
            verdicts |= dict.fromkeys(alike, verdict)
    verdicts |= tagged
    return verdicts


def _sentences_by_suggestion(dataset: Dataset, chosen: Q) -> Iterator[tuple[Decision, list[int]]]:
    suggested = dataset.sentence_states.filter(chosen).exclude(suggested_kind="")
    for (kind, findings), alike in grouped_ids(suggested, "suggested_kind", "suggested_findings"):
        yield Decision(kind, findings), alike


def grouped_ids(
    states: QuerySet[SentenceState], *fields: str
) -> Iterator[tuple[list[Any], list[int]]]:
    """A million sentences have a few thousand distinct values, so the database groups them."""
    joined = "string_agg(%(expressions)s::text, ' ')"
    if connection.vendor == "sqlite":
        joined = "group_concat(%(expressions)s, ' ')"
    ids = Aggregate("pk", template=joined, output_field=TextField())
    for *values, own in states.values_list(*fields).annotate(ids=ids):
        yield values, list(map(int, own.split()))


def current_tags(
    dataset: Dataset, ontology: Ontology, chosen: Q
) -> Iterator[tuple[int, list[CurrentTag]]]:
    """For each tagged sentence, every person's newest tag and adjudication, oldest first."""
    stored = dataset.tags.filter(chosen).order_by("sentence", "pk")
    rows = stored.values_list("sentence", "pk", "user", "is_adjudication", "kind", "findings")
    for sentence, history in itertools.groupby(rows, operator.itemgetter(0)):
        newest = {
            (user, adjudicates): CurrentTag(
                pk, user, adjudicates, ontology.resolve(Decision(kind, found))
            )
            for _, pk, user, adjudicates, kind, found in history
        }
        if tags := sorted(tag for tag in newest.values() if tag.decision.kind):
            yield sentence, tags


def _people_decide(tags: list[CurrentTag]) -> Verdict:
    taggers = len({tag.user for tag in tags})
    if adjudications := [tag for tag in tags if tag.is_adjudication]:
        last = adjudications[-1]
        return Verdict(last.decision, Source.ADJUDICATION, last.tag, taggers)
    last = tags[-1]
    if all(same_labels(tag.decision, last.decision) for tag in tags):
        return Verdict(last.decision, Source.TAGS, last.tag, taggers)
    return Verdict(None, Source.DISPUTE, 0, taggers)
