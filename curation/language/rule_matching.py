"""What each rule settles in a sentence, so that rules decide only what they account for."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from curation.language.cues import CUES, Cue
from curation.language.decisions import Decision, Kind
from curation.language.english import KNOWN
from curation.language.hedges import CERTAINTY
from curation.language.matching import MAX_WORDS, Mention, Span, hedge_alternatives
from curation.language.patterns import PatternFinder, is_expression
from curation.language.scope import Status
from curation.language.suggester import Reading
from curation.language.understanding import stretches
from curation.language.vocabulary import GLUE
from curation.language.words import character_spans, word_set

MAX_CONCERNS = 62  # bits in a stored integer

HEADINGS = "chest, thorax, abdomen, ribs, spine, pelvis, shoulder, hip, knee, foot, xxxx"
# The words of the general rules that any release has proposed, such as "Something is normal".
# The suggester has weighed these already, so a match of them alone explains nothing more.
GENERAL_WORDS = word_set(f"{CUES[Cue.ASIDE]} {CUES[Cue.NORMAL]} {HEADINGS}") | word_set(
    """no not without free of resolved removed nil nothing neither absent absence removal
    resolution cleared stable unchanged
    similar"""
)
# Release 0.1.0 proposed this for headings. RE2 takes every letter outside ASCII for "\W", so it
# matches whole sentences in Greek or Russian.
OLD_HEADING_RULE = r"/^(chest|abdomen|ribs|xxxx|[\W\d])+$/"
MENDED_HEADING_RULE = r"/^(chest|abdomen|ribs|xxxx|\PL)+$/"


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
        self._expressions = {key for key, (pattern, _) in rules.items() if is_expression(pattern)}
        self._finder = PatternFinder(
            {
                key: MENDED_HEADING_RULE if pattern == OLD_HEADING_RULE else pattern
                for key, (pattern, _) in rules.items()
            }
        )

    def matches(self, reading: Reading) -> Iterator[Match]:
        if len(reading.parse.words) >= MAX_WORDS:
            return
        mentions = self._mentions(reading)
        for key in dict.fromkeys(mention.key for mention in mentions):
            own = [mention for mention in mentions if mention.key == key]
            decision = self._decisions[key]
            settled = _settled(reading, decision, own)
            is_idle = _says_all_is_well(decision) and bool(settled) and not any(settled)
            if not is_idle and len(settled) <= MAX_CONCERNS:
                yield Match(
                    key,
                    hedged=all(mention.status is Status.HEDGED for mention in own),
                    concerns=(1 << len(settled)) - 1,
                    settles=sum(1 << bit for bit, done in enumerate(settled) if done),
                    marks=character_spans(reading.text, (span for m in own for span in m.spans)),
                )

    def _mentions(self, reading: Reading) -> list[Mention]:
        positive, others = [], []
        for mention in self._finder.mentions(reading.text, reading.parse):
            # "Pneumothorax" is German too, but a rule made for English cannot read its negation.
            is_for_english = mention.key not in self._expressions and KNOWN.issuperset(
                _words(reading, mention)
            )
            if is_for_english and not reading.in_english:
                continue
            if self._decisions[mention.key].kind != Kind.POSITIVE:
                others.append(mention)
            elif mention.status in CERTAINTY and not reading.parse.is_heading:
                positive.append(mention)
        return others + hedge_alternatives(reading.parse, positive)


def _words(reading: Reading, mention: Mention) -> list[str]:
    words = (reading.parse.words[index] for index in mention.positions)
    return [word for word in words if word.isalpha()]


def _says_all_is_well(decision: Decision) -> bool:
    return decision.kind in (Kind.NEGATIVE, Kind.NEUTRAL)


def _settled(reading: Reading, decision: Decision, mentions: list[Mention]) -> list[bool]:
    """For each concern, whether this rule's mentions settle it."""
    suggested = reading.decision or Decision("", {})
    settled = [key in decision.findings for key in sorted(suggested.findings)]
    if _says_all_is_well(decision):
        settled += _dismissed(reading, mentions)
    else:
        settled += _explained(reading, mentions)
    if suggested.kind == Kind.AMBIGUOUS:
        settled.append(decision.kind == Kind.AMBIGUOUS)
    return settled


def _dismissed(reading: Reading, mentions: list[Mention]) -> list[bool]:
    """A negative or neutral rule settles a doubt only by naming all the words of it.

    In another language the doubt is a whole clause, and a phrase anywhere in it will do.
    """
    matched = {
        index
        for mention in mentions
        if not GENERAL_WORDS.issuperset(_words(reading, mention))
        for index in mention.positions
    }
    words = reading.parse.words
    spans = [range(*span) for span in reading.unexplained + reading.unknown]
    if not reading.in_english:
        return [not matched.isdisjoint(span) for span in spans]
    return [
        not matched.isdisjoint(span) and all(i in matched or words[i] in GLUE for i in span)
        for span in spans
    ]


def _explained(reading: Reading, mentions: list[Mention]) -> list[bool]:
    """A positive rule's finding explains the unknown words around it, as a term's does."""
    matched = {index for mention in mentions for index in mention.positions}
    settled = [not matched.isdisjoint(range(*span)) for span in reading.unexplained]
    if reading.unknown:
        touched = [each for each in stretches(reading.parse) if not matched.isdisjoint(each)]
        settled += [any(start in each for each in touched) for start, _ in reading.unknown]
    return settled
