"""Which words of a sentence are denied, and which speak of history or supposition."""

from collections.abc import Iterator
from itertools import takewhile

from curation.language.cues import Cue, CueAt
from curation.language.scope import (
    AUXILIARIES,
    EXISTS,
    GOING,
    end_of_item,
    end_of_list,
    ends_item,
    start_of_subject,
)
from curation.language.words import word_set

ANSWERS_NO = word_set("no none absent negative nil")
# "No sign of improvement in the effusion" denies the improvement, and not the effusion.
CHANGES = word_set(
    """change improvement resolution regression reduction decrease increase progression worsening
    clearing clearance healing growth difference variation"""
)
BEFORE_A_CHANGE = word_set(
    """no without or nor , of any evidence sign significant appreciable substantial definite real
    interval further obvious convincing complete radiographic radiological much overall little"""
)
# Shortly before "resolved" or "removed", these say that the thing is still there.
NOT_QUITE = word_set(
    """not never hasn't haven't isn't yet be being partially partly incompletely nearly near almost
    largely mostly slightly somewhat substantially significantly barely hardly minimally
    recommend recommended consider suggest before pending awaiting requires needs for until"""
)
# Before "removal of" or "resolution of", these say that it has not happened.
NOT_DONE = word_set("recommend consider suggest advise before pending awaiting requires until")
# After "removed", these say that it is not gone: "withdrawn by 2 cm", "removed and replaced".
NOT_FOR_GOOD = word_set(
    """cm mm slightly partially partly incompletely somewhat replaced reinserted repositioned
    exchanged recurred reaccumulated recommended advised into"""
)


def negated_by(cue: CueAt, words: list[str], clause: range) -> range:
    if cue.cue is Cue.NO:
        if words[cue.start] in GOING and _has_not_happened(words[clause.start : cue.start]):
            return range(0)
        return range(cue.start, _end_of_denial(words, cue.end, clause.stop))
    if cue.cue is Cue.NOT and words[cue.start] == "non":
        return range(cue.start, min(cue.end + 1, clause.stop))
    if cue.cue is Cue.NOT:
        end = min(
            end_of_item(words, cue.end, clause.stop), _end_of_denial(words, cue.end, clause.stop)
        )
        return range(cue.start, end)
    first = start_of_subject(words, cue.start, clause.start)
    if cue.cue is Cue.REMOVED:
        if _is_still_there(words, cue, first, clause):
            return range(0)
        if AUXILIARIES.issuperset(words[first : cue.start]):
            return range(first, end_of_list(words, cue.end, clause.stop))
    return range(first, cue.end)


def _has_not_happened(before: list[str]) -> bool:
    """Of the removal in "recommend removal of" and the resolution in "no sign of resolution of"."""
    if not NOT_DONE.isdisjoint(before):
        return True
    lead = list(takewhile(BEFORE_A_CHANGE.__contains__, reversed(before)))
    return "no" in lead or "without" in lead


def _end_of_denial(words: list[str], start: int, stop: int) -> int:
    end = end_of_list(words, start, stop)
    for index in range(start, end - 1):
        is_change = words[index] in CHANGES and words[index + 1] in ("in", "of")
        if is_change and (index == start or words[index - 1] in BEFORE_A_CHANGE):
            return index
    return end


def _is_still_there(words: list[str], cue: CueAt, subject: int, clause: range) -> bool:
    before = words[max(subject, cue.start - 4) : cue.start]
    after = words[cue.end : min(cue.end + 4, clause.stop)]
    one_of_several = words[subject : subject + 2] == ["one", "of"]
    if one_of_several or "unlikely" in words[subject : cue.start]:
        return True
    return not NOT_QUITE.isdisjoint(before) or not NOT_FOR_GOOD.isdisjoint(after)


def negated_headings(words: list[str]) -> Iterator[range]:
    """A form's "Pneumothorax: none" and "Effusion: no effusion", but not "Chest tube: no leak"."""
    for colon in range(1, len(words) - 1):
        if words[colon] not in (":", ";", "?"):
            continue
        start = start_of_subject(words, colon, 0)
        if start > 1 and words[start - 1] == "and" and colon <= 4:  # "Lines and tubes: none"
            start = 0
        heading = range(start, colon)
        answer = words[colon + 1 :]
        if answer[0] in ANSWERS_NO and (ends_item(answer, 1) or answer[1] in EXISTS):
            yield range(heading.start, colon + 2)
        elif answer[0] == "not" and not EXISTS.isdisjoint(answer[1:2]) and ends_item(answer, 2):
            yield range(heading.start, colon + 3)
        elif words[colon] == ":" and "no" in answer[:3] and words[colon - 1] in answer:
            yield heading


def said_of_elsewhere(cue: CueAt, words: list[str], clause: range) -> range:
    """The words of "history of pneumonia" or "if pain persists", which are not about this image."""
    if cue.cue is Cue.IF:
        return range(cue.start, clause.stop)
    if cue.cue is Cue.UNSEEABLE:
        return range(clause.start, cue.end)
    return range(cue.start, end_of_list(words, cue.end, clause.stop))
