"""Reading one sentence with a lexicon."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from curation.language.cues import FILLER, HARMLESS, POINTING, WHOLE_CHEST, Cue
from curation.language.decisions import PRESENT, UNCERTAIN, Decision, Kind, note_finding
from curation.language.matching import MAX_WORDS, Mention, Parse, Span, TermFinder, parse_sentence
from curation.language.scope import Status

# Raise it when a change to this package reads some sentence differently: sites then read again.
SUGGESTER_VERSION = 1

CERTAINTY = {Status.AFFIRMED: PRESENT, Status.HEDGED: UNCERTAIN}
DENIALS = {Cue.NO, Cue.NOT, Cue.GONE, Cue.REMOVED, Cue.NORMAL}
ASIDES = {Cue.ASIDE, Cue.ELSEWHERE, Cue.IF, Cue.UNSEEABLE}


@dataclass(slots=True)
class Reading:
    text: str
    parse: Parse
    decision: Decision | None  # None where the suggester abstains
    mentions: list[Mention]  # of findings that are present or uncertain
    unexplained: list[Span]  # words that say something is wrong, and name no finding
    unknown: list[Span]  # stretches in which nothing was recognised
    evidence: list[Span]

    @property
    def sureness(self) -> float:
        """An order for the least-sure-first queue. It is no probability."""
        if self.decision is None:
            return 0.0
        mixed = len(set(self.parse.statuses)) > 1
        doubts = 2 * bool(self.unexplained or self.unknown) + (bool(self.mentions) and mixed)
        return 0.95 - 0.1 * doubts - min(len(self.parse.words), 50) / 1000

    @property
    def family(self) -> str:
        """Equal for sentences that differ only in order and filler words, and read alike."""
        marked = zip(self.parse.words, self.parse.statuses, strict=True)
        content = sorted({(word, int(status)) for word, status in marked if word not in FILLER})
        read = self.decision and (self.decision.kind, sorted(self.decision.findings.items()))
        return hashlib.blake2b(
            repr((content or self.text, read)).encode(), digest_size=8
        ).hexdigest()


class Suggester:
    def __init__(self, lexicon: Mapping[str, str]) -> None:
        """`lexicon` holds the terms of each finding, by key."""
        self._finder = TermFinder(lexicon)

    def read(self, text: str) -> Reading:
        parse = parse_sentence(text)
        everything = self._finder.mentions(parse)
        mentions = hedge_alternatives(parse, [m for m in everything if m.status in CERTAINTY])
        named = {index for mention in everything for index in mention.positions}
        unexplained = list(_unexplained(parse, named, mentions))
        unknown = list(_unknown(parse, named))
        decision, evidence = _decide(parse, mentions, bool(unexplained or unknown))
        return Reading(text, parse, decision, mentions, unexplained, unknown, evidence)


def hedge_alternatives(parse: Parse, mentions: list[Mention]) -> list[Mention]:
    """In "atelectasis or scarring" neither is certain."""
    if "or" not in parse.words and "/" not in parse.words:
        return mentions

    def is_alternative(mention: Mention) -> bool:
        start, end = min(mention.spans)[0], max(mention.spans)[1]
        neighbours = parse.words[max(0, start - 1) : start] + parse.words[end : end + 1]
        if "or" in neighbours or "or" in parse.words[max(0, start - 2) : start]:
            return True
        return "/" in neighbours and any(other.key != mention.key for other in mentions)

    return [m._replace(status=Status.HEDGED) if is_alternative(m) else m for m in mentions]


def _decide(
    parse: Parse, mentions: list[Mention], lost: bool
) -> tuple[Decision | None, list[Span]]:
    if len(parse.words) >= MAX_WORDS:
        return None, []
    if mentions:
        findings: dict[str, str] = {}
        for mention in mentions:
            note_finding(findings, mention.key, CERTAINTY[mention.status])
        hedges = _cue_spans(parse, {Cue.MAYBE, Cue.IN_DOUBT, Cue.VERSUS})
        spans = [span for mention in mentions for span in mention.spans]
        return Decision(Kind.POSITIVE, findings), spans + hedges * (UNCERTAIN in findings.values())
    if unchanged := _cue_spans(parse, {Cue.UNCHANGED}):
        cued = {index for span in unchanged for index in range(*span)}
        rest = (word for index, word in enumerate(parse.words) if index not in cued)
        if all(word in WHOLE_CHEST - POINTING or word[0].isdigit() for word in rest):
            return Decision(Kind.AMBIGUOUS, {}), unchanged
    if lost:
        return None, []
    denials, asides = _cue_spans(parse, DENIALS), _cue_spans(parse, ASIDES)
    about_comparison = not parse.abnormal and not parse.anatomy and "comparison" in parse.words
    if denials and not about_comparison:
        return Decision(Kind.NEGATIVE, {}), denials
    return Decision(Kind.NEUTRAL, {}), asides + unchanged


def _cue_spans(parse: Parse, kinds: set[Cue]) -> list[Span]:
    return [(start, end) for cue, start, end in parse.cues if cue in kinds]


def _unexplained(parse: Parse, named: set[int], mentions: list[Mention]) -> Iterator[Span]:
    """A finding later in the sentence explains a word: "an opacity, likely atelectasis"."""
    last_named = max((mention.spans[0][1] for mention in mentions), default=0)
    for start, end in parse.abnormal:
        if parse.statuses[start] in CERTAINTY and start not in named and start > last_named:
            yield start, end


def _unknown(parse: Parse, named: set[int]) -> Iterator[Span]:
    recognised = named | {start for cue, start, _ in parse.cues if cue in DENIALS or cue in ASIDES}
    cued = {index for _, start, end in parse.cues for index in range(start, end)}
    for start, end in _stretches(parse):
        if parse.statuses[start] in CERTAINTY and recognised.isdisjoint(range(start, end)):
            words = (parse.words[index] for index in range(start, end) if index not in cued)
            if not all(word in HARMLESS or word[0].isdigit() for word in words):
                yield start, end


def _stretches(parse: Parse) -> Iterator[Span]:
    """Clauses, cut again where a negation ends. What leads up to a negation is its subject."""
    for clause in parse.clauses:
        start = clause.start
        for index in clause[1:]:
            if parse.statuses[index - 1] not in CERTAINTY and parse.statuses[index] in CERTAINTY:
                start = index
        if parse.statuses[clause.stop - 1] in CERTAINTY:
            yield start, clause.stop
