"""Cutting a report into sentences, each with its section."""

import functools
import re
import unicodedata
from collections.abc import Iterator

from corpus.report_text.boilerplate import is_boilerplate
from corpus.report_text.line_breaks import ANSWER, line_ends_sentence
from corpus.report_text.sections import (
    ANATOMY_LABEL,
    LABELLED_SECTIONS,
    Section,
    has_findings_or_impression,
    sections_of,
    without_first_reading,
)
from corpus.report_text.unheaded_findings import opens_findings

__all__ = ["LABELLED_SECTIONS", "SPLITTER_VERSION", "Section", "Span", "normalise", "split_report"]

# Stored with every report. Raise it when a change in this package cuts some report differently.
SPLITTER_VERSION = 2

# A section, a start, an end and the normalised text. A NamedTuple is far slower to pickle.
Span = tuple[Section, int, int, str]

BREAK = re.compile(r"[.?!]+[\"')\]]*|[\n:]")
LABEL_AT_END = re.compile(rf"(?<=[ \t])(?=[A-Z])(?i:{ANATOMY_LABEL})\Z")
LONGEST_LABEL = 45
LONGEST_BARE_HISTORY = 100
LIST_MARK = re.compile(r"(?:\(?\d{1,2}(?:\)|\.(?!\d))|[-*•]+)\s*")
ABBREVIATION = re.compile(
    r"\b(?:approx|dr|drs|mr|mrs|vs|e\.g|i\.e|a\.m|p\.m|m\.d|cf|incl|esp|rt|lt|bilat|fig|st)$",
    re.IGNORECASE,
)
UNIT = re.compile(r"(?:\d|\b)(?:cm|mm|ml|cc|yr|y\.o|etc)$", re.IGNORECASE)
DOTTED = re.compile(r"\b(?:e\.g|i\.e|[ap]\.m|m\.d|y\.o|p\.a|a\.p)\b", re.IGNORECASE)
LETTER = re.compile(r"[^\W\d_]")
INITIAL_AND_SURNAME = re.compile(r" [A-Z]\. [\w'-]+(?:[,.\n]|$| on | at )")


def split_report(text: str) -> list[Span]:
    """The sentences, without boilerplate, of a report whose lines end in a bare line feed."""
    spans: list[Span] = []
    text = without_first_reading(text)
    for section, start, end, may_hold_findings in sections_of(text):
        in_signature = False
        is_first = True
        is_long_and_last = may_hold_findings and end == len(text) > start + LONGEST_BARE_HISTORY
        is_whole_report = is_long_and_last and not has_findings_or_impression(text)
        for first, last in _pieces(text, start, end):
            if not (sentence := _sentence_in(text[first:last])):
                continue
            offset, length, normalised, is_notice = sentence
            if in_signature or is_notice:
                # "Signed by Ann B." goes on in the next piece.
                in_signature = bool(is_notice and INITIAL_AND_SURNAME.match(text, last - 3))
                continue
            if may_hold_findings and opens_findings(normalised, section, is_first, is_whole_report):
                section = Section.BODY
                may_hold_findings = False
            spans.append((section, first + offset, first + offset + length, normalised))
            is_first = False
    return spans


@functools.lru_cache(20_000)
def _sentence_in(piece: str) -> tuple[int, int, str, bool] | None:
    """Its offset, length and normalised form, and whether it is boilerplate."""
    body = piece.lstrip(" \t\n.,;:")
    if mark := LIST_MARK.match(body):
        body = body[mark.end() :]
    if not LETTER.search(body):
        return None
    normalised = normalise(body)
    return len(piece) - len(body), len(body.rstrip()), normalised, is_boilerplate(normalised)


def normalise(sentence: str) -> str:
    """What makes two sentences the same one. A question mark is a hedge, so it stays."""
    folded = unicodedata.normalize("NFKC", sentence).casefold()
    return " ".join(folded.split()).rstrip(" .!;,")


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for mark in BREAK.finditer(text, start, end):
        cut = mark.end()
        if mark[0] == ":":
            cut = _start_of_second_label(text, start, cut)
        elif mark[0] == "\n":
            if mark.start() > start and not line_ends_sentence(text, mark.start()):
                continue
        elif not _stop_ends_sentence(text, start, mark.start(), cut):
            continue
        if cut > start:
            yield start, cut
            start = cut
    yield start, end


def _start_of_second_label(text: str, start: int, after_colon: int) -> int:
    """Where "Pleura" starts in "Lungs: clear Pleura: effusion". Without such a label, `start`."""
    first_colon = text.find(":", start, after_colon - 1)
    if first_colon < 0:
        return start
    label = LABEL_AT_END.search(text, max(first_colon, after_colon - LONGEST_LABEL), after_colon)
    return label.start() if label else start


def _stop_ends_sentence(text: str, start: int, stop: int, after: int) -> bool:
    before, following = text[max(start, stop - 8) : stop], text[after : after + 12]
    if text[stop] == "?":
        # A leading question mark hedges what follows it: "? pneumonia", "opacity, ?effusion".
        hedges_next = not before.strip() or (before[-1] in " (" and following[:1].isalpha())
        is_aside = text[after - 1] == ")" and following.lstrip(" ,")[:1].islower()
        return not (hedges_next or is_aside or ANSWER.match(text, after))
    if text[stop] == "!":
        return True
    if following[:1].isdigit() and after == stop + 1 and not before[-1:].isalpha():
        return False
    if before[-7:].isalpha() and len(before) > 6:  # longer than any abbreviation
        return True
    if ABBREVIATION.search(before) or DOTTED.match(text, max(0, stop - 1)):
        return False
    if UNIT.search(before):
        upcoming = following.lstrip(" ")
        return not upcoming[:1].islower() or upcoming.startswith(("no ", "the ", "there "))
    return True
