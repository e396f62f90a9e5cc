"""What holds for a sentence: adjudication, else tags, else rules, else a trusted suggestion."""

import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from django.db import connection
from django.db.models import Aggregate, Q, TextField

from accounts.models import Dataset
from common.bulk import integer_columns
from curation.language.decisions import UNCERTAIN, Decision, Kind, note_finding
from curation.models import Rule, RuleMatch, Source
from curation.ontology import Ontology

# Where rules of several kinds decide a sentence together, the first of these wins.
RULE_PRECEDENCE = (Kind.AMBIGUOUS, Kind.POSITIVE, Kind.NEGATIVE, Kind.NEUTRAL)


class Verdict(NamedTuple):
    decision: Decision | None  # None in a dispute
    source: str
    by: int = 0  # the tag or rule
    taggers: int = 0


class Opinion(NamedTuple):
    tag: int
    user: int
    is_adjudication: bool
    decision: Decision


class Matched(NamedTuple):
    rule: int
    hedged: int
    concerns: int
    settles: int


def find_verdicts(
    dataset: Dataset,
    ontology: Ontology,
    sentences: Collection[int] | None = None,
    trust_suggestions: bool = False,
) -> dict[int, Verdict]:
    """By sentence id, for the given sentences or all. An undecided sentence has no entry."""
    chosen = Q() if sentences is None else Q(sentence__in=sentences)
    tagged = {
        sentence: _people_decide(opinions)
        for sentence, opinions in standing_opinions(dataset, ontology, chosen)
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
    """A million sentences have a few thousand suggestions, so the database groups them."""
    joined = "string_agg(%(expressions)s::text, ' ')"
    if connection.vendor == "sqlite":
        joined = "group_concat(%(expressions)s, ' ')"
    ids = Aggregate("pk", template=joined, output_field=TextField())
    suggested = dataset.standings.filter(chosen).exclude(suggested_kind="")
    for kind, findings, own in suggested.values_list(
        "suggested_kind", "suggested_findings"
    ).annotate(ids=ids):
        yield Decision(kind, findings), list(map(int, own.split()))


def standing_opinions(
    dataset: Dataset, ontology: Ontology, chosen: Q
) -> Iterator[tuple[int, list[Opinion]]]:
    """For each tagged sentence, every person's newest tag and adjudication, oldest first."""
    tags = dataset.tags.filter(chosen).order_by("sentence", "pk")
    rows = tags.values_list("sentence", "pk", "user", "is_adjudication", "kind", "findings")
    for sentence, history in itertools.groupby(rows, operator.itemgetter(0)):
        newest = {
            (user, adjudicates): Opinion(
                pk, user, adjudicates, ontology.resolve(Decision(kind, found))
            )
            for _, pk, user, adjudicates, kind, found in history
        }
        if opinions := sorted(opinion for opinion in newest.values() if opinion.decision.kind):
            yield sentence, opinions


def same_labels(first: Decision, second: Decision) -> bool:
    """Negative and neutral give the same labels, so no one is asked to choose between them."""
    ambiguous = first.kind == Kind.AMBIGUOUS, second.kind == Kind.AMBIGUOUS
    return first.findings == second.findings and ambiguous[0] == ambiguous[1]


def _people_decide(opinions: list[Opinion]) -> Verdict:
    taggers = len({opinion.user for opinion in opinions})
    if adjudications := [opinion for opinion in opinions if opinion.is_adjudication]:
        last = adjudications[-1]
        return Verdict(last.decision, Source.ADJUDICATION, last.tag, taggers)
    last = opinions[-1]
    if all(same_labels(opinion.decision, last.decision) for opinion in opinions):
        return Verdict(last.decision, Source.TAGS, last.tag, taggers)
    return Verdict(None, Source.DISPUTE, 0, taggers)


def sentences_by_matches(
    rules: Iterable[int], chosen: Q
) -> Iterator[tuple[list[Matched], list[int]]]:
    """Each combination of matches that occurs, with its sentences, to be decided only once."""
    matches = RuleMatch.objects.filter(chosen, rule__in=list(rules))
    columns = integer_columns(matches.values_list("sentence", *Matched._fields))
    rows = np.ascontiguousarray(columns[:, np.lexsort(columns[1::-1])].T)
    starts = np.flatnonzero(np.diff(rows[:, 0], prepend=-1))
    packed, row_bytes = rows[:, 1:].tobytes(), 8 * len(Matched._fields)
    bounds = itertools.pairwise([*(starts * row_bytes).tolist(), len(packed)])
    alike = defaultdict(list)
    for sentence, (start, end) in zip(rows[starts, 0].tolist(), bounds, strict=True):
        alike[packed[start:end]].append(sentence)
    for combination, sentences in alike.items():
        own = np.frombuffer(combination, np.int64).reshape(-1, len(Matched._fields)).tolist()
        yield [Matched(*match) for match in own], sentences


def rules_decide(
    matches: Sequence[Matched], rules: dict[int, Decision]
) -> tuple[int, Decision] | None:
    """The leading rule and the joint decision, if the matches settle every concern."""
    if (
        not matches
        or functools.reduce(operator.or_, (m.settles for m in matches)) != matches[0].concerns
    ):
        return None
    leading = min(matches, key=lambda match: RULE_PRECEDENCE.index(Kind(rules[match.rule].kind)))
    kind = rules[leading.rule].kind
    findings: dict[str, str] = {}
    for match in matches if kind == Kind.POSITIVE else ():
        for key, certainty in rules[match.rule].findings.items():
            note_finding(findings, key, UNCERTAIN if match.hedged else certainty)
    return leading.rule, Decision(kind, findings)
