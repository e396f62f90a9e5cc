"""Rules' and searches' patterns: phrases in the notation of `terms`, or a /regular expression/."""

import bisect
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import re2

from common.refusal import Refusal
from curation.language.decisions import Decision, Kind
from curation.language.matching import MAX_WORDS, Mention, Parse, Span, TermFinder
from curation.language.scope import Status
from curation.language.suggester import CERTAINTY, Reading, hedge_alternatives
from curation.language.terms import parse_terms
from curation.language.words import character_spans, word_offsets

MAX_EXPRESSION = 1000
MAX_CONCERNS = 62  # bits in a stored integer


def check_pattern(pattern: str) -> None:
    if _is_expression(pattern):
        _compile(pattern)
    elif not any(not term.excludes for term in parse_terms(pattern)):
        raise Refusal("Give at least one word or phrase.")


def _is_expression(pattern: str) -> bool:
    return len(pattern) > 2 and pattern.startswith("/") and pattern.endswith("/")


def _compile(pattern: str) -> Any:
    """RE2 takes time in proportion to the text, so no expression can hang a worker."""
    if len(pattern) > MAX_EXPRESSION:
        raise Refusal(f"The expression is over {MAX_EXPRESSION:,} characters, the limit.")
    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    try:
        return re2.compile(pattern[1:-1], options)
    except re2.error as error:
        cause = error.args[0].decode() if isinstance(error.args[0], bytes) else error.args[0]
        raise Refusal(f"The regular expression is not valid RE2: {cause}.") from None


class PatternFinder:
    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._expressions = {k: _compile(p) for k, p in patterns.items() if _is_expression(p)}
        self._terms = TermFinder({k: p for k, p in patterns.items() if k not in self._expressions})

    def mentions(self, text: str, parse: Parse) -> list[Mention]:
        found = self._terms.mentions(parse)
        for key, expression in self._expressions.items():
            for match in expression.finditer(text):
                offsets = word_offsets(text)[:MAX_WORDS]
                first = bisect.bisect_right([end for _, end in offsets], match.start())
                last = bisect.bisect_left([start for start, _ in offsets], match.end())
                if first < last:
                    found.append(Mention(key, parse.statuses[last - 1], ((first, last),)))
        return found


class Match(NamedTuple):
    """A rule's part in deciding a sentence.

    A sentence's concerns are what the suggester noticed in it: each finding, each stretch it did
    not understand, and ambiguity. Rules decide the sentence only once they settle every concern
    between them, so "no pneumothorax" never hides the effusion that follows it.
    """

    rule: str
    hedged: bool
    concerns: int  # one bit each
    settles: int
    marks: list[Span]


class RuleMatcher:
    def __init__(self, rules: Mapping[str, tuple[str, Decision]]) -> None:
        """`rules` holds each rule's pattern and decision."""
        self._decisions = {key: decision for key, (_, decision) in rules.items()}
        self._finder = PatternFinder({key: pattern for key, (pattern, _) in rules.items()})

    def matches(self, reading: Reading) -> Iterator[Match]:
        mentions = self._finder.mentions(reading.text, reading.parse)
        positive = [m for m in mentions if self._decisions[m.key].kind == Kind.POSITIVE]
        counted = [m for m in mentions if m not in positive]
        counted += hedge_alternatives(reading.parse, [m for m in positive if m.status in CERTAINTY])
        for key in dict.fromkeys(mention.key for mention in counted):
            own = [mention for mention in counted if mention.key == key]
            decision = self._decisions[key]
            settled = _settled(reading, decision, set().union(*(m.positions for m in own)))
            matters = (
                decision.kind in (Kind.POSITIVE, Kind.AMBIGUOUS) or any(settled) or not settled
            )
            if matters and len(settled) <= MAX_CONCERNS and len(reading.parse.words) < MAX_WORDS:
                yield Match(
                    key,
                    hedged=all(mention.status is Status.HEDGED for mention in own),
                    concerns=(1 << len(settled)) - 1,
                    settles=sum(done << bit for bit, done in enumerate(settled)),
                    marks=character_spans(reading.text, (span for m in own for span in m.spans)),
                )


def _settled(reading: Reading, decision: Decision, matched: set[int]) -> list[bool]:
    suggested = reading.decision or Decision("", {})
    settled = [key in decision.findings for key in sorted(suggested.findings)]
    settled += [
        not matched.isdisjoint(range(*span)) for span in reading.unexplained + reading.unknown
    ]
    if suggested.kind == Kind.AMBIGUOUS:
        settled.append(decision.kind == Kind.AMBIGUOUS)
    return settled
