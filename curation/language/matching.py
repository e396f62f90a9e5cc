"""Finding cues and terms in a sentence, with spaCy's phrase matcher."""

import functools
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from curation.language.cues import CLAUSE_OPENERS, CUES, DENIALS, HEDGES, Cue, CueAt
from curation.language.hedges import hedged_by, hedged_by_question_marks, is_alternative
from curation.language.measurements import with_ratio_in_words
from curation.language.negation import negated_by, negated_headings, said_of_elsewhere
from curation.language.scope import Status, clauses_of
from curation.language.terms import Phrase, parse_phrases, parse_terms
from curation.language.vocabulary import DEGREES, VERBS
from curation.language.words import word_set, words_of

if TYPE_CHECKING:
    from spacy.vocab import Vocab

# No report has a longer sentence, and some steps below take time in the square of the length.
MAX_WORDS = 200
MAX_GAP = 9
# These do not count towards the gap, so that a list of ribs may be long.
COUNTING = word_set(
    """, and the th st nd rd first second third fourth fifth sixth seventh eighth ninth tenth"""
)
PLAIN_LINKS = word_set("and or the , /")
BREAKS = word_set(", and with ;")
NEW_SUBJECT = BREAKS | word_set("shows demonstrates reveals exhibits has have :")
SKIPPED = word_set(
    """of in the right left bilateral both central main pulmonary thoracic upper superior lower
    ascending descending xxxx"""
)

Label = TypeVar("Label", bound=Hashable)
Span = tuple[int, int]


@functools.cache
def _vocabulary() -> "Vocab":
    # Imported late: spaCy brings torch with it, and the web process reads only stored results.
    import spacy

    return spacy.blank("en").vocab


class PhraseFinder(Generic[Label]):
    def __init__(self, phrases: Iterable[tuple[Label, Iterable[Phrase]]]) -> None:
        from spacy.matcher import PhraseMatcher

        strings = _vocabulary().strings
        self._matcher = PhraseMatcher(_vocabulary())
        self._labels: dict[int, Label] = {}
        for number, (label, spellings) in enumerate(phrases):
            self._labels[strings.add(str(number))] = label
            hashed: Any = [[strings.add(word) for word in phrase] for phrase in spellings]
            self._matcher.add(str(number), hashed)

    def find(self, doc: Any) -> list[tuple[Label, int, int]]:
        return [(self._labels[key], start, end) for key, start, end in self._matcher(doc)]


@functools.cache
def _cue_finder() -> PhraseFinder[Cue]:
    return PhraseFinder((cue, parse_phrases(phrases)) for cue, phrases in CUES.items())


@dataclass(slots=True)
class Parse:
    """A sentence with its cues scoped. Positions count words."""

    words: list[str]
    doc: Any
    cues: list[CueAt]
    anatomy: list[Span]
    abnormal: list[Span]
    clauses: list[range]
    statuses: list[Status]

    @property
    def is_heading(self) -> bool:
        """A lone "Pneumothorax:" reports nothing. Its answer is in the next sentence."""
        return self.words[-1:] == [":"]


def parse_sentence(text: str) -> Parse:
    from spacy.tokens import Doc

    words = with_ratio_in_words(words_of(text)[:MAX_WORDS])
    doc = Doc(_vocabulary(), words=words)
    cues: list[CueAt] = []
    anatomy, abnormal = [], []
    for cue, start, end in sorted(_cue_finder().find(doc), key=lambda hit: (hit[1], -hit[2])):
        if cue is Cue.ANATOMY:
            anatomy.append((start, end))
        elif cue is Cue.ABNORMAL:
            if not (cues and cues[-1].cue is Cue.HARMLESS and end <= cues[-1].end):
                abnormal.append((start, end))
        elif not cues or start >= cues[-1].end:
            cues.append(CueAt(cue, start, end))
        elif cues[-1].cue in CLAUSE_OPENERS:
            if end >= cues[-1].end:
                cues.append(CueAt(cue, start, end))
        elif end - start > cues[-1].end - cues[-1].start:
            cues[-1] = CueAt(cue, start, end)
    clauses = clauses_of(words, cues)
    return Parse(words, doc, cues, anatomy, abnormal, clauses, _statuses(words, cues, clauses))


def _statuses(words: list[str], cues: list[CueAt], clauses: list[range]) -> list[Status]:
    statuses = [Status.AFFIRMED] * len(words)

    def mark(reach: range, status: Status) -> None:
        for index in reach:
            statuses[index] = max(statuses[index], status)

    for cue in cues:
        clause = next(clause for clause in clauses if cue.start in clause)
        if cue.cue in DENIALS:
            mark(negated_by(cue, words, clause), Status.NEGATED)
        elif cue.cue in HEDGES:
            mark(hedged_by(cue, words, clause), Status.HEDGED)
        elif cue.cue in (Cue.ELSEWHERE, Cue.IF, Cue.UNSEEABLE):
            mark(said_of_elsewhere(cue, words, clause), Status.ELSEWHERE)
    for reach in negated_headings(words):
        mark(reach, Status.NEGATED)
    for reach in hedged_by_question_marks(words):
        mark(reach, Status.HEDGED)
    return statuses


class Mention(NamedTuple):
    key: str
    status: Status
    spans: tuple[Span, ...]  # the phrase and, for a pair, its place

    @property
    def positions(self) -> set[int]:
        return {index for start, end in self.spans for index in range(start, end)}


def hedge_alternatives(parse: Parse, mentions: list[Mention]) -> list[Mention]:
    if "or" not in parse.words and "/" not in parse.words:
        return mentions
    several = len({mention.key for mention in mentions}) > 1
    return [
        mention._replace(status=Status.HEDGED)
        if is_alternative(parse.words, min(mention.spans)[0], max(mention.spans)[1], several)
        else mention
        for mention in mentions
    ]


class TermFinder:
    """Finds the terms of several keys: the findings of a lexicon, or a set of rules."""

    def __init__(self, terms_by_key: Mapping[str, str]) -> None:
        self._terms = [
            (key, term) for key, text in terms_by_key.items() for term in parse_terms(text)
        ]
        self._finder = PhraseFinder(
            ((number, is_place), term.places if is_place else term.phrases)
            for number, (_, term) in enumerate(self._terms)
            for is_place in (False, True)
        )

    def keys_with_place(self, word: str) -> set[str]:
        """The keys that have a term such as `word + enlarged`."""
        return {key for key, term in self._terms if (word,) in term.places and not term.excludes}

    def mentions(self, parse: Parse) -> list[Mention]:
        phrases, places = [], defaultdict(list)
        for (number, is_place), start, end in self._finder.find(parse.doc):
            if is_place:
                places[number].append((start, end))
            else:
                phrases.append((number, (start, end)))

        found: list[Mention] = []
        excluded: dict[str, set[int]] = defaultdict(set)
        for number, phrase in phrases:
            key, term = self._terms[number]
            spans: tuple[Span, ...] = (phrase,)
            if term.places:
                near = (p for p in places[number] if _belong_together(parse, p, phrase))
                place = min(near, key=lambda span: abs(span[0] - phrase[0]), default=None)
                if place is None:
                    continue
                spans = (phrase, place)
            mention = Mention(key, parse.statuses[phrase[1] - 1], spans)
            if term.excludes:
                excluded[key] |= mention.positions
            else:
                found.append(mention)
        return [m for m in found if not excluded[m.key].issuperset(range(*m.spans[0]))]


def _belong_together(parse: Parse, place: Span, phrase: Span) -> bool:
    """Whether `phrase` is said of `place`, and not of something else that stands near."""
    (_, gap_start), (gap_end, _) = sorted([place, phrase])
    if gap_start >= gap_end:
        return gap_start == gap_end
    gap = parse.words[gap_start:gap_end]
    if sum(word not in COUNTING and not word[0].isdigit() for word in gap) > MAX_GAP:
        return False
    cues = {cue.cue for cue in parse.cues if gap_start <= cue.start < gap_end}
    if not cues.isdisjoint(CLAUSE_OPENERS) and "but" not in gap[-3:]:
        # A form writes "Heart - enlarged".
        return place < phrase and gap[0] == ";" and _is_answer(parse, gap, phrase)
    # A word next to the place only narrows it: "thoracic spine", "cardiac silhouette".
    others = [
        (start, end)
        for start, end in parse.anatomy
        if gap_start <= start and end <= gap_end and start != place[1] and end != place[0]
    ]
    if place < phrase:
        if _describes_next_thing(parse, phrase) or (Cue.NORMAL in cues and "," in gap):
            return False
        # "The heart and hila are enlarged", but not "the heart is stable, hila enlarged".
        return not others or (gap[0] != "," and _is_list(parse.words[gap_start : others[-1][0]]))
    if Cue.NORMAL in cues or Cue.NO in cues or ("," in gap and Cue.UNCHANGED in cues):
        return False
    if not others:
        return gap[-1] != "," and (BREAKS.isdisjoint(gap) or not _has_own_subject(parse, phrase))
    # "Enlargement of the heart and hila", but not "enlarged heart and the hila are normal".
    if VERBS.intersection(parse.words[gap_start : place[1] + 2]):
        return False
    link = parse.words[others[-1][1] : gap_end]
    return "and" in link and all(word in PLAIN_LINKS or word in SKIPPED for word in link)


def _is_answer(parse: Parse, gap: list[str], phrase: Span) -> bool:
    return DEGREES.issuperset(gap[1:]) and not _describes_next_thing(parse, phrase)


def _has_own_subject(parse: Parse, phrase: Span) -> bool:
    """As "enlarged" has in "heart enlarged, calcified aorta"."""
    return any(
        end <= phrase[0] and NEW_SUBJECT.isdisjoint(parse.words[end : phrase[0]])
        for _, end in parse.anatomy
    )


def _is_list(words: list[str]) -> bool:
    return "and" in words and len(words) <= 4 and not VERBS.intersection(words)


def _describes_next_thing(parse: Parse, phrase: Span) -> bool:
    """As "enlarged" does in "normal heart with enlarged hila"."""
    index = phrase[1]
    while index < len(parse.words) and parse.words[index] in SKIPPED - {"in"}:
        index += 1
    return any(start == index for start, _ in parse.anatomy)
