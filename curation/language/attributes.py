"""The side, size and change that a sentence gives each finding in it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from curation.language.cues import Cue
from curation.language.hedges import CERTAINTY
from curation.language.matching import Mention
from curation.language.suggester import Reading
from curation.language.words import TOKEN, word_set

SIDES = ("left", "right", "both")
SIZES = ("small", "moderate", "large")
CHANGES = ("new", "worse", "stable", "better")
WHOLE_SENTENCE = ""  # the key for a finding that the lexicon did not see


def _meanings(**words_by_value: str) -> dict[str, str]:
    return {word: value for value, words in words_by_value.items() for word in word_set(words)}


SIDE_WORDS = _meanings(
    left="left lt lul lll luz lmz llz lingula lingular",
    right="right rt rul rml rll ruz rmz rlz",
    both="both bilateral bilaterally bilat bibasal bibasilar biapical bihilar",
)
SIZE_WORDS = _meanings(
    small="small tiny trace minimal minimally mild mildly slight slightly subcentimeter",
    moderate="moderate moderately medium",
    large="large massive huge extensive severe severely marked markedly",
)
CHANGE_WORDS = _meanings(
    new="new newly developed development",
    worse="""worse worsened worsening increase increased increasing larger enlarging progressed
        progression progressive""",
    stable="stable unchanged unaltered similar static",
    better="""better improved improving improvement decrease decreased decreasing smaller resolving
        resolution regressed regression reduced reduction clearing""",
)
# A measured finding is small below the first and large above the second.
MODERATE_MILLIMETRES = (10, 30)

LINKS = word_set(", ; and with but")
# "Left" names no side of the chest before these.
NOT_A_SIDE = word_set("ventricle ventricular atrium atrial decubitus")
# In the plural, these are on both sides.
PAIRS = frozenset({"lungs", "bases", "apices", "angles", "hila", "hemidiaphragms"})
# "More on the right" means that the left has some too.
COMPARING = word_set("more greater larger worse bigger")
# These pick out one side of something that may be on both.
EMPHASISING = word_set("especially particularly predominantly mainly mostly largest most more")
# The side at which a line goes in says nothing about a finding beside it.
DEVICES = word_set("line catheter picc port pacemaker pacer lead icd device")
EXPLAINING = word_set(
    """likely probably possibly possible probable may might could consistent compatible suggesting
    suggestive indicative indicating representing concerning suspicious which"""
)
DISTANCE = word_set("above below from beyond proximal distal")
MAX_BARE_WORDS = 4


def attributes_of(reading: Reading) -> dict[str, dict[str, str]]:
    """By finding key: its "side", "size" and "change", as far as the sentence gives them.

    A finding that the sentence only denies has {"mention": "negated"}.
    """
    found = {key: {"mention": "negated"} for key in sorted(reading.denied)}
    if not reading.in_english:
        return found
    sentence = _Sentence(reading)
    for key in dict.fromkeys(mention.key for mention in reading.mentions):
        found[key] = joined([sentence.of(m) for m in reading.mentions if m.key == key])
    if len({mention.key for mention in reading.mentions}) <= 1:
        found[WHOLE_SENTENCE] = sentence.as_a_whole()
    return {key: attributes for key, attributes in found.items() if attributes}


def joined(several: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """Left and right make both, the largest size holds, and changes count only if they agree."""
    sides, sizes, changes = (
        {each[name] for each in several if each.get(name)} for name in ("side", "size", "change")
    )
    return _given(_one_side(sides), max(sizes, key=SIZES.index, default=""), _only(changes))


def _given(side: str, size: str, change: str) -> dict[str, str]:
    named = {"side": side, "size": size, "change": change}
    return {name: value for name, value in named.items() if value}


def _one_side(sides: set[str]) -> str:
    return "both" if len(sides) > 1 else _only(sides)


def _only(values: set[str]) -> str:
    return next(iter(values)) if len(values) == 1 else ""


class _Sentence:
    """A sentence in parts, cut at commas and links. A finding takes what its own part says."""

    def __init__(self, reading: Reading) -> None:
        self.parse = reading.parse
        self.words = reading.parse.words
        self.as_written = TOKEN.findall(reading.text.lower())
        self.in_terms = {index for mention in reading.mentions for index in mention.positions}
        edges = [i for i in range(1, len(self.words)) if self._starts_part(i)]
        self.parts = [range(a, b) for a, b in pairwise([0, *edges, len(self.words)])]

    def _starts_part(self, index: int) -> bool:
        before, after = self.words[index - 1], self.words[index + 1 : index + 2]
        joins_sides = before in SIDE_WORDS and any(word in SIDE_WORDS for word in after)
        return self.words[index] in LINKS and not joins_sides and before not in LINKS

    def of(self, mention: Mention) -> dict[str, str]:
        touched = [n for n, part in enumerate(self.parts) if not mention.positions.isdisjoint(part)]
        first, last = touched[0], touched[-1]
        own = range(self.parts[first].start, self.parts[last].stop)
        # What follows and names no other finding still speaks of this one: "effusion, unchanged".
        stop = own.stop
        for part in self.parts[last + 1 :]:
            if not self.in_terms.isdisjoint(part) or self._has_new_subject(part):
                break
            stop = part.stop
        rest = range(own.stop, stop)
        side = self._side(own)
        if not side or self._is_emphasis(own):
            borrowed = self._borrowed_side(first, last)
            side = "both" if borrowed == "both" else side or self._side(rest) or borrowed
        if side and self._is_comparison_of_sides(range(own.start, stop)):
            side = "both"
        size = self._size(own) or self._size(rest)
        return _given(side, size, self._change(own) or self._change(rest))

    def as_a_whole(self) -> dict[str, str]:
        whole = range(len(self.words))
        side = _only({self._side(part) for part in self.parts} - {""})
        size = _only({self._size(part) for part in self.parts} - {""})
        return _given(side, size, self._change(whole))

    def _has_new_subject(self, part: range) -> bool:
        if not DEVICES.isdisjoint(self.words[part.start : part.stop]):
            return True
        return self._is_called_normal(part) or any(at in part for at, _ in self.parse.abnormal)

    def _is_called_normal(self, part: range) -> bool:
        return any(cue is Cue.NORMAL and start in part for cue, start, _ in self.parse.cues)

    def _is_emphasis(self, part: range) -> bool:
        return not EMPHASISING.isdisjoint(self.words[part.start : part.stop])

    def _said(self, part: range) -> Iterator[tuple[int, str]]:
        for index in part:
            if self.parse.statuses[index] in CERTAINTY:
                yield index, self.words[index]

    def _side(self, part: range) -> str:
        sides = set()
        for index, word in self._said(part):
            before, after = self.words[max(index - 2, 0) : index], self.words[index + 1 : index + 2]
            is_direction = before == ["to", "the"] and (not after or after[0] in LINKS)
            if word in SIDE_WORDS and not is_direction and NOT_A_SIDE.isdisjoint(after):
                sides.add(SIDE_WORDS[word])
            elif word == "middle" and after == ["lobe"]:
                sides.add("right")
        if not sides and any(self.as_written[index] in PAIRS for index, _ in self._said(part)):
            return "both"
        return _one_side(sides)

    def _is_comparison_of_sides(self, part: range) -> bool:
        return any(
            word in COMPARING and self._is_between_sides(index) for index, word in self._said(part)
        )

    def _is_between_sides(self, index: int) -> bool:
        after = self.words[index + 1 : index + 5]
        return not {"on", "than"}.isdisjoint(after[:2]) and not {"left", "right"}.isdisjoint(after)

    def _borrowed_side(self, first: int, last: int) -> str:
        """As in "left basal opacity, likely atelectasis" and "fluid and collapse on the left"."""
        emphasised = ""
        for number in range(first, 0, -1):
            earlier = self.parts[number - 1]
            words = self.words[earlier.start : earlier.stop]
            if not DEVICES.isdisjoint(words) or not self._goes_on(number):
                break
            side = self._side(earlier)
            if side and self._is_called_normal(earlier):
                break
            if side and not self._is_emphasis(earlier):
                return side
            emphasised = emphasised or side
        if emphasised:
            return emphasised
        following = self.parts[last + 1 : last + 2]
        if following and self.words[following[0].start] in ("and", "with"):
            # Only a side that comes after the other finding covers both findings.
            named = [index for index in following[0] if index in self.in_terms]
            if named and DEVICES.isdisjoint(self.words[following[0].start : following[0].stop]):
                return self._side(range(named[0], following[0].stop))
        return ""

    def _goes_on(self, number: int) -> bool:
        """Whether this part speaks of the same place as the one before."""
        part, earlier = self.parts[number], self.parts[number - 1]
        words = self.words[part.start : part.stop]
        if words[0] in (";", "with") or not EXPLAINING.isdisjoint(words[:3]):
            return True
        if words[0] == "and" and len(words) <= MAX_BARE_WORDS:
            return True
        two_findings = not self.in_terms.isdisjoint(part) and not self.in_terms.isdisjoint(earlier)
        return words[0] != "but" and not two_findings

    def _size(self, part: range) -> str:
        sizes = set()
        for index, word in self._said(part):
            after = self.words[index + 1 : index + 3]
            if word in SIZE_WORDS and index not in self.in_terms:
                # In "slightly larger" it is the change that is slight.
                if not (after and after[0] in CHANGE_WORDS and index + 1 not in self.in_terms):
                    sizes.add(SIZE_WORDS[word])
            elif word[0].isdecimal() and after[:1] in (["mm"], ["cm"]) and self._is_measured(part):
                sizes.add(_size_of(float(word.replace(",", ".")), after[0]))
        return max(sizes, key=SIZES.index, default="")

    def _is_measured(self, part: range) -> bool:
        """Not so for a distance, or for what it measured before."""
        words = self.words[part.start : part.stop]
        return DISTANCE.isdisjoint(words) and "previously" not in words

    def _change(self, part: range) -> str:
        changes = set()
        denied: set[int] = set()
        for cue, start, end in self.parse.cues:
            if cue is Cue.UNCHANGED and start in part:
                changes.add("stable")
            elif cue is Cue.HARMLESS or self.words[start] in ("no", "not", "without"):
                denied.update(range(start, end))
        for index, word in self._said(part):
            if word not in CHANGE_WORDS or index in self.in_terms or index in denied:
                continue
            if not self._is_between_sides(index):
                changes.add(CHANGE_WORDS[word])
        return _only(changes)


def _size_of(length: float, unit: str) -> str:
    millimetres = length * 10 if unit == "cm" else length
    if millimetres < MODERATE_MILLIMETRES[0]:
        return "small"
    return "moderate" if millimetres <= MODERATE_MILLIMETRES[1] else "large"
