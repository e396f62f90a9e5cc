"""Reading one sentence with a lexicon: the findings that it reports, or else its kind."""

import hashlib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field

from curation.language.cues import ASIDES, DENIALS, HEDGES, Cue
from curation.language.decisions import UNCERTAIN, Decision, Kind, note_finding
from curation.language.english import is_english
from curation.language.hedges import CERTAINTY
from curation.language.matching import (
    MAX_WORDS,
    Mention,
    Parse,
    Span,
    TermFinder,
    hedge_alternatives,
    parse_sentence,
)
from curation.language.scope import CALLING_NORMAL, Status
from curation.language.understanding import doubts, stretches
from curation.language.vocabulary import FILLER, POINTING, WHOLE_CHEST
from curation.language.words import word_set

# Raise it when a change to this package reads some sentence differently: sites then read again.
SUGGESTER_VERSION = 2

# With "resolved" or "removed", these make a sentence such as "This has now resolved".
TAKING_BACK = FILLER | POINTING | word_set("now since today completely entirely fully however")
# "Unchanged." may speak of the whole chest, or only of the sentence before it.
FRAGMENT = word_set("stable unchanged similar appearance in")
# To call one of these normal is to deny the findings whose terms have these places.
SIZED_STRUCTURES = {
    "heart": ["heart"],
    "cardiac": ["heart"],
    "mediastinum": ["mediastinum"],
    "mediastinal": ["mediastinum"],
    "cardiomediastinal": ["heart", "mediastinum"],
}


@dataclass(slots=True)
class Reading:
    text: str
    parse: Parse
    in_english: bool = True
    decision: Decision | None = None  # None where the suggester abstains
    # Of findings that are present or uncertain.
    mentions: list[Mention] = field(default_factory=list)
    # The keys of findings that are said to be absent.
    denied: set[str] = field(default_factory=set)
    # Words that say something is wrong, and name no finding.
    unexplained: list[Span] = field(default_factory=list)
    # Whatever else was not understood.
    unknown: list[Span] = field(default_factory=list)
    evidence: list[Span] = field(default_factory=list)

    @property
    def sureness(self) -> float:
        """An order for the least-sure-first queue. It is no probability."""
        if self.decision is None:
            return 0.0
        sureness = 0.95 - min(len(self.parse.words), 50) / 1000
        if self.unexplained or self.unknown:
            sureness -= 0.2
        if self.mentions and len(set(self.parse.statuses)) > 1:
            sureness -= 0.1
        return sureness

    @property
    def family(self) -> str:
        """Equal for sentences that differ only in order and filler words, and read alike."""
        marked = zip(self.parse.words, self.parse.statuses, strict=True)
        content = sorted({(word, int(status)) for word, status in marked if word not in FILLER})
        read = None
        if self.decision:
            read = (self.decision.kind, sorted(self.decision.findings.items()))
        return hashlib.blake2b(
            repr((content or self.text, read)).encode(), digest_size=8
        ).hexdigest()


class Suggester:
    def __init__(self, lexicon: Mapping[str, str]) -> None:
        """`lexicon` holds the terms of each finding, by key."""
        self._finder = TermFinder(lexicon)
        self._denied_if_normal = {
            word: {key for place in places for key in self._finder.keys_with_place(place)}
            for word, places in SIZED_STRUCTURES.items()
        }

    def read(self, text: str) -> Reading:
        parse = parse_sentence(text)
        terms = self._finder.mentions(parse)
        named = _positions(terms)
        if not is_english(parse.words, named):
            unknown = [(s.start, s.stop) for s in stretches(parse) if _has_words(parse, s)]
            return Reading(text, parse, in_english=False, unknown=unknown)

        reading = Reading(text, parse)
        if not parse.is_heading:
            reading.mentions = hedge_alternatives(
                parse, [term for term in terms if term.status in CERTAINTY]
            )
        if not reading.mentions and (cues := _ambiguous_cues(parse)):
            if FRAGMENT.issuperset(parse.words):
                reading.unknown = [(0, len(parse.words))]
            else:
                reading.decision = Decision(Kind.AMBIGUOUS, {})
                reading.evidence = cues
            return reading

        reading.unexplained = _unexplained(parse, named, reading.mentions)
        unknown = doubts(parse, named, _positions(reading.mentions))
        reading.unknown = [span for span in unknown if span not in reading.unexplained]
        if len(parse.words) >= MAX_WORDS:
            return reading
        if reading.mentions:
            reading.decision, reading.evidence = _positive(parse, reading.mentions)
        elif not reading.unexplained and not reading.unknown:
            reading.decision, reading.evidence = _negative_or_neutral(parse)
        reading.denied = self._denied(reading, terms)
        return reading

    def _denied(self, reading: Reading, terms: list[Mention]) -> set[str]:
        denied = {term.key for term in terms if term.status is Status.NEGATED}
        words = reading.parse.words
        if reading.decision and not reading.mentions and not CALLING_NORMAL.isdisjoint(words):
            for word in self._denied_if_normal.keys() & words:
                denied |= self._denied_if_normal[word]
        return denied - {mention.key for mention in reading.mentions}


def _positions(mentions: Iterable[Mention]) -> set[int]:
    return {index for mention in mentions for index in mention.positions}


def _has_words(parse: Parse, stretch: range) -> bool:
    return any(parse.words[index].isalpha() for index in stretch)


def _cue_spans(parse: Parse, kinds: Container[Cue]) -> list[Span]:
    return [(start, end) for cue, start, end in parse.cues if cue in kinds]


def _positive(parse: Parse, mentions: list[Mention]) -> tuple[Decision, list[Span]]:
    findings: dict[str, str] = {}
    for mention in mentions:
        note_finding(findings, mention.key, CERTAINTY[mention.status])
    evidence = [span for mention in mentions for span in mention.spans]
    if UNCERTAIN in findings.values():
        evidence += _cue_spans(parse, HEDGES)
    return Decision(Kind.POSITIVE, findings), evidence


def _negative_or_neutral(parse: Parse) -> tuple[Decision, list[Span]]:
    denials = _cue_spans(parse, DENIALS | {Cue.NORMAL})
    about_comparison = not parse.abnormal and not parse.anatomy and "comparison" in parse.words
    if denials and not about_comparison:
        return Decision(Kind.NEGATIVE, {}), denials
    return Decision(Kind.NEUTRAL, {}), _cue_spans(parse, ASIDES | {Cue.UNCHANGED})


def _ambiguous_cues(parse: Parse) -> list[Span]:
    """The cues of a sentence after which the report's other sentences cannot be trusted.

    "Stable chest" leaves its findings unsaid. "This has resolved" takes back an earlier sentence.
    """
    if unchanged := _cue_spans(parse, {Cue.UNCHANGED}):
        return unchanged if _rest_is_among(parse, unchanged, WHOLE_CHEST) else []
    gone = _cue_spans(parse, {Cue.GONE, Cue.REMOVED})
    if gone and not POINTING.isdisjoint(parse.words) and _rest_is_among(parse, gone, TAKING_BACK):
        return gone
    return []


def _rest_is_among(parse: Parse, spans: list[Span], allowed: Container[str]) -> bool:
    cued = {index for span in spans for index in range(*span)}
    rest = (word for index, word in enumerate(parse.words) if index not in cued)
    return all(word in allowed or word[0].isdigit() for word in rest)


def _unexplained(parse: Parse, named: set[int], mentions: list[Mention]) -> list[Span]:
    """A finding later in the sentence explains a word: "an opacity, likely atelectasis".

    "Disease" may also end a finding's name, as in "degenerative disc disease".
    """
    last_named = max((mention.spans[0][1] for mention in mentions), default=-1)
    return [
        (start, end)
        for start, end in parse.abnormal
        if parse.statuses[start] in CERTAINTY
        and start not in named
        and start > last_named
        and not (mentions and start == last_named + 1 and parse.words[start] == "disease")
    ]
