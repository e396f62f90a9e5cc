"""Where a hedge makes a finding uncertain: "possible", "cannot be excluded", "?" and "A or B"."""

from collections.abc import Iterator

from curation.language.cues import Cue, CueAt
from curation.language.decisions import PRESENT, UNCERTAIN
from curation.language.scope import (
    ATTACHERS,
    Status,
    end_of_item,
    end_of_list,
    ends_item,
    start_of_subject,
)

# What a finding becomes, by the status of its words. With any other status it is not reported.
CERTAINTY = {Status.AFFIRMED: PRESENT, Status.HEDGED: UNCERTAIN}


def hedged_by(cue: CueAt, words: list[str], clause: range) -> range:
    if cue.cue is Cue.MAYBE:
        end_of = end_of_item if words[cue.start] == "borderline" else _end_of_hedge
        return range(cue.start, end_of(words, cue.end, clause.stop))
    first = start_of_subject(words, cue.start, clause.start)
    if cue.cue is Cue.VERSUS:
        return range(first, end_of_item(words, cue.end, clause.stop))
    return range(first, cue.end)


def _end_of_hedge(words: list[str], start: int, stop: int) -> int:
    """A hedge runs through "may be due to" and "could be consistent with"."""
    end = end_of_list(words, start, stop)
    while end < stop and words[end] in ATTACHERS and end - start <= 3:
        start = end + 1
        end = end_of_list(words, start, stop)
    return end


def hedged_by_question_marks(words: list[str]) -> Iterator[range]:
    """Both "effusion?" and "? effusion"."""
    for index, word in enumerate(words):
        if word != "?":
            continue
        if ends_item(words, index + 1):
            yield range(start_of_subject(words, index, 0), index)
        else:
            yield range(index, end_of_item(words, index + 1, len(words)))


def is_alternative(words: list[str], start: int, end: int, among_others: bool) -> bool:
    """In "atelectasis or scarring" neither is certain. A slash counts only between two findings."""
    if "or" in words[max(0, start - 2) : start] + words[end : end + 1]:
        return True
    around = words[max(0, start - 1) : start] + words[end : end + 1]
    is_pair_of_findings = end - start == 3 and words[start + 1] in ("or", "/")  # in one term
    return among_others and ("/" in around or is_pair_of_findings)
