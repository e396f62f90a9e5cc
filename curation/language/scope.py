"""How far each negation, hedge or mention of history reaches in a sentence."""

import enum
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from curation.language.cues import AFFIRMING, LOCATING, PLURAL_VERBS, VERBS, Cue
from curation.language.words import word_set

JOINERS = word_set(", and")
ANSWERS_NO = word_set("no none absent negative nil")
ALTERNATIVES = word_set("or nor /")
GOING = word_set("resolution removal")
ATTACHERS = word_set("with which after following since post secondary due given causing")
EXISTS = word_set("seen identified noted present visualized demonstrated evident appreciated")
AUXILIARIES = VERBS | word_set("been now completely since interval the")


class Status(enum.IntEnum):
    """Where scopes overlap the highest holds: "no opacity to suggest pneumonia" is negated."""

    AFFIRMED = 0
    HEDGED = 1
    ELSEWHERE = 2
    NEGATED = 3


class CueAt(NamedTuple):
    cue: Cue
    start: int
    end: int


def clauses_of(words: list[str], cues: list[CueAt]) -> list[range]:
    edges = [0, *(cue.start for cue in cues if cue.cue is Cue.NEW_CLAUSE), len(words)]
    return [range(a, b) for a, b in pairwise(edges) if a < b]


def statuses_of(words: list[str], cues: list[CueAt], clauses: list[range]) -> list[Status]:
    statuses = [Status.AFFIRMED] * len(words)

    def mark(reach: Iterable[int], status: Status) -> None:
        for index in reach:
            if statuses[index] < status:
                statuses[index] = status

    remaining = iter(clauses)
    clause = range(0)
    for cue, start, end in cues:
        while start >= clause.stop:
            clause = next(remaining)
        if cue is Cue.NO:
            mark(range(start, _end_of_list(words, end, clause.stop)), Status.NEGATED)
        elif cue is Cue.IF:
            mark(range(start, clause.stop), Status.ELSEWHERE)
        elif cue is Cue.NOT:
            reach = end + 1 if words[start] == "non" else _end_of_item(words, end, clause.stop)
            mark(range(start, min(reach, clause.stop)), Status.NEGATED)
        elif cue is Cue.GONE or cue is Cue.REMOVED:
            first = _start_of_subject(words, start, clause.start)
            mark(range(first, end), Status.NEGATED)
            if cue is Cue.REMOVED and AUXILIARIES.issuperset(words[first:start]):
                mark(range(end, _end_of_list(words, end, clause.stop)), Status.NEGATED)
        elif cue is Cue.MAYBE:
            end_of = _end_of_item if words[start] == "borderline" else _end_of_hedge
            mark(range(start, end_of(words, end, clause.stop)), Status.HEDGED)
        elif cue is Cue.IN_DOUBT:
            mark(range(_start_of_subject(words, start, clause.start), end), Status.HEDGED)
        elif cue is Cue.VERSUS:
            first = _start_of_subject(words, start, clause.start)
            mark(range(first, _end_of_item(words, end, clause.stop)), Status.HEDGED)
        elif cue is Cue.ELSEWHERE:
            mark(range(start, _end_of_list(words, end, clause.stop)), Status.ELSEWHERE)
        elif cue is Cue.UNSEEABLE:
            mark(range(clause.start, end), Status.ELSEWHERE)

    for index, word in enumerate(words):
        if word == ":" and ANSWERS_NO.intersection(words[index + 1 : index + 2]):
            # A form's "Pneumothorax: none", but not "Chest: no effusion".
            if _ends_item(words, index + 2) or EXISTS.intersection(words[index + 2 : index + 3]):
                mark(range(_start_of_subject(words, index, 0), index + 2), Status.NEGATED)
        elif word != "?":
            continue
        elif _ends_item(words, index + 1):
            mark(range(_start_of_subject(words, index, 0), index), Status.HEDGED)
        else:
            mark(range(index, _end_of_item(words, index + 1, len(words))), Status.HEDGED)
    return statuses


def _ends_item(words: list[str], index: int) -> bool:
    return index >= len(words) or words[index] in ",;)"


def _end_of_item(words: list[str], start: int, stop: int) -> int:
    for index in range(start, stop):
        if words[index] in JOINERS or words[index] in ATTACHERS:
            return index
    return stop


def _end_of_hedge(words: list[str], start: int, stop: int) -> int:
    """A hedge runs through "may be due to" and "could be consistent with"."""
    end = _end_of_list(words, start, stop)
    while end < stop and words[end] in ATTACHERS and end - start <= 3:
        start, end = end + 1, _end_of_list(words, end + 1, stop)
    return end


def _end_of_list(words: list[str], start: int, stop: int) -> int:
    """Where the list of things that begins at `start` gives way to a new statement."""
    for index in range(start, stop):
        word = words[index]
        if word == "with" and words[index - 1] in ("consistent", "compatible", "keeping"):
            continue
        if word in ATTACHERS or (word in JOINERS and _starts_statement(words, index + 1, stop)):
            return index
        if word == "," and _is_splice(words, start, index, stop):
            return index
        # "Removal of the chest tube has left a pneumothorax": the list was the subject.
        if word in VERBS and index > start and not EXISTS.intersection(words[index : index + 4]):
            return index
    return stop


def _is_splice(words: list[str], start: int, comma: int, stop: int) -> bool:
    """As in "No effusion, cardiomegaly is seen": a verb, and nothing to make a list."""
    others = words[start:comma] + words[comma + 1 : stop]
    return not (JOINERS | ALTERNATIVES).intersection(others) and not VERBS.isdisjoint(
        words[comma:stop]
    )


def _starts_statement(words: list[str], start: int, stop: int) -> bool:
    if start < stop and words[start] == "and":
        start += 1
    item = words[start : _end_of_item(words, start, stop)]
    if not item or item[0] in ("or", "nor"):
        return False
    first_choice = item[: item.index("or")] if "or" in item else item
    if AFFIRMING.intersection(first_choice[:2]):
        return True
    if VERBS.intersection(item) and not EXISTS.intersection(item):
        return True
    # What has gone is listed with "and"; what is not there, with "or".
    if ALTERNATIVES.intersection(words[start:stop]) or GOING.intersection(words[:start]):
        return False
    return item[0] in LOCATING or item[-1] in LOCATING or item[-1] in AFFIRMING


def _start_of_subject(words: list[str], cue_start: int, clause_start: int) -> int:
    """Where the thing that has "resolved" or "cannot be excluded" begins."""
    plural = bool(
        PLURAL_VERBS.intersection(words[max(clause_start, cue_start - 3) : cue_start + 1])
    )
    subject_seen = False
    for index in range(cue_start - 1, clause_start - 1, -1):
        word = words[index]
        if subject_seen and (word in ATTACHERS or word in "(;"):
            return index + 1
        if word in JOINERS and (not plural or _is_statement(words, clause_start, index)):
            return index + 1
        subject_seen = subject_seen or word not in AUXILIARIES
    return clause_start


def _is_statement(words: list[str], start: int, stop: int) -> bool:
    earlier = words[start:stop]
    return bool(VERBS.intersection(earlier)) or (
        words[stop] == "," and "and" not in words[stop:] and "or" not in words[stop:]
    )
