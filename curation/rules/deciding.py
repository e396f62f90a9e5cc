"""What the rules that match a sentence decide together."""

import functools
import itertools
import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from django.db.models import Q

from common.bulk import integer_columns
from curation.language.decisions import UNCERTAIN, Decision, Kind, note_finding
from curation.models import RuleMatch

# Where rules of several kinds decide a sentence together, the first of these wins.
RULE_PRECEDENCE = (Kind.AMBIGUOUS, Kind.POSITIVE, Kind.NEGATIVE, Kind.NEUTRAL)


class Matched(NamedTuple):
    rule: int
    hedged: int
    concerns: int
    settles: int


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


def same_labels(first: Decision, second: Decision) -> bool:
    """Negative and neutral give the same labels, so no one is asked to choose between them."""
    if (first.kind == Kind.AMBIGUOUS) != (second.kind == Kind.AMBIGUOUS):
        return False
    return first.findings == second.findings


def rules_decide(
    matches: Sequence[Matched], rules: dict[int, Decision]
) -> tuple[int, Decision] | None:
    """The leading rule and the joint decision, if the matches settle every concern."""
    settled = functools.reduce(operator.or_, (match.settles for match in matches), 0)
    if not matches or settled != matches[0].concerns:
        return None
    leading = min(matches, key=lambda match: RULE_PRECEDENCE.index(Kind(rules[match.rule].kind)))
    kind = rules[leading.rule].kind
    findings: dict[str, str] = {}
    if kind == Kind.POSITIVE:
        for match in matches:
            for key, certainty in rules[match.rule].findings.items():
                note_finding(findings, key, UNCERTAIN if match.hedged else certainty)
    return leading.rule, Decision(kind, findings)
