"""How far a cue reaches: where a list, an item of it, or a subject begins and ends."""

import enum
from itertools import pairwise

from curation.language.cues import CLAUSE_OPENERS, SEEN, CueAt
from curation.language.vocabulary import PLURAL_VERBS, VERBS
from curation.language.words import word_set

JOINERS = word_set(", and")
ALTERNATIVES = word_set("or nor /")
ATTACHERS = word_set("with which after following since post secondary due given causing")
EXISTS = word_set(SEEN)
AUXILIARIES = VERBS | word_set("been now completely essentially since interval the")
GOING = word_set("resolution removal")
# "With" ends a list, but not in "consistent with" or "with features of".
BEFORE_WITH = word_set("consistent compatible keeping associated")
AFTER_WITH = word_set("features characteristics character")
# In a negated list, nobody writes these: "no pneumothorax, small effusion" affirms the second.
AFFIRMING = word_set(
    """small mild mildly minimal minimally trace tiny slight slightly moderate moderately severe
    marked stable unchanged persistent persisting residual continued redemonstrated again chronic
    old healed remote possible probable likely questionable borderline placement insertion only
    some improved improving worsening worsened scattered multilevel known presence no not without"""
)
# These may stand in a negated list, but then an "or" closes it.
LOCATING = word_set(
    """left right bilateral bibasilar bibasal basilar basal apical biapical large new patchy the a
    an increased increasing decreased calcified enlarged tortuous degenerative multiple diffuse
    elongated unfolded elevated raised widened prominent situ place"""
)
ADJECTIVES = word_set("acute new focal definite obvious significant large suspicious")
CALLING_NORMAL = word_set(
    "normal unremarkable clear intact midline sharp wnl nad preserved expanded"
)


class Status(enum.IntEnum):
    """Where scopes overlap the highest holds: "no opacity to suggest pneumonia" is negated."""

    AFFIRMED = 0
    HEDGED = 1
    ELSEWHERE = 2
    NEGATED = 3


def clauses_of(words: list[str], cues: list[CueAt]) -> list[range]:
    edges = [0, *(cue.start for cue in cues if cue.cue in CLAUSE_OPENERS), len(words)]
    return [range(a, b) for a, b in pairwise(edges) if a < b]


def ends_item(words: list[str], index: int) -> bool:
    return index >= len(words) or words[index] in (",", ";", ")")


def end_of_item(words: list[str], start: int, stop: int) -> int:
    for index in range(start, stop):
        if words[index] in JOINERS or words[index] in ATTACHERS:
            return index
    return stop


def end_of_list(words: list[str], start: int, stop: int) -> int:
    """Where the list of things that begins at `start` gives way to a new statement."""
    for index in range(start, stop):
        word = words[index]
        if word == "with" and _with_goes_on(words, index):
            continue
        if word in ATTACHERS or (word in JOINERS and _starts_statement(words, index + 1, stop)):
            return index
        if word == "," and _is_splice(words, start, index, stop):
            return index
        # "Removal of the chest tube has left a pneumothorax": the list was the subject.
        is_main_verb = word in VERBS and index > start and words[index - 1] != "that"
        if is_main_verb and EXISTS.isdisjoint(words[index : index + 4]):
            return index
    return stop


def _with_goes_on(words: list[str], index: int) -> bool:
    return words[index - 1] in BEFORE_WITH or not AFTER_WITH.isdisjoint(words[index : index + 3])


def _is_splice(words: list[str], start: int, comma: int, stop: int) -> bool:
    """As in "No effusion, cardiomegaly is seen": a verb, and nothing to make a list."""
    if words[comma - 1] in ADJECTIVES:  # "No acute, displaced fracture is seen"
        return False
    others = words[start:comma] + words[comma + 1 : stop]
    is_list = not JOINERS.isdisjoint(others) or not ALTERNATIVES.isdisjoint(others)
    return not is_list and not VERBS.isdisjoint(words[comma:stop])


def _starts_statement(words: list[str], start: int, stop: int) -> bool:
    if start < stop and words[start] == "and":
        start += 1
    item = words[start : end_of_item(words, start, stop)]
    if not item or item[0] in ("or", "nor"):
        return False
    first_choice = item[: item.index("or")] if "or" in item else item
    if AFFIRMING.intersection(first_choice[:2]) or CALLING_NORMAL.intersection(first_choice):
        return True
    if ":" in first_choice or (VERBS.intersection(item) and not EXISTS.intersection(item)):
        return True
    # What has gone is listed with "and"; what is not there, with "or".
    if ALTERNATIVES.intersection(words[start:stop]) or GOING.intersection(words[:start]):
        return False
    return item[0] in LOCATING or item[-1] in LOCATING or item[-1] in AFFIRMING


def start_of_subject(words: list[str], cue_start: int, clause_start: int) -> int:
    """Where the thing that has "resolved" or "cannot be excluded" begins."""
    plural = not PLURAL_VERBS.isdisjoint(words[max(clause_start, cue_start - 3) : cue_start + 1])
    subject_seen = False
    for index in range(cue_start - 1, clause_start - 1, -1):
        word = words[index]
        if subject_seen and (word in ATTACHERS or word in ("(", ";")):
            return index + 1
        if word in JOINERS and (not plural or _is_statement(words, clause_start, index)):
            return index + 1
        subject_seen = subject_seen or word not in AUXILIARIES
    return clause_start


def _is_statement(words: list[str], start: int, stop: int) -> bool:
    if VERBS.intersection(words[start:stop]):
        return True
    return words[stop] == "," and "and" not in words[stop:] and "or" not in words[stop:]
