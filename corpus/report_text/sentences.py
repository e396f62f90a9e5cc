"""Cutting a report into sections and sentences."""

import enum
import functools
import re
import unicodedata
from collections.abc import Iterator, Mapping

from corpus.report_text.boilerplate import is_boilerplate

# Stored with every report. Raise it when a change here cuts some report differently.
SPLITTER_VERSION = 1


class Section(enum.IntEnum):
    """The values are stored."""

    BODY = 0
    FINDINGS = 1
    IMPRESSION = 2
    INDICATION = 3
    COMPARISON = 4
    TECHNIQUE = 5
    RECOMMENDATION = 6


# What the radiologist saw on this exam. The other sections give no labels.
LABELLED_SECTIONS = (Section.BODY, Section.FINDINGS, Section.IMPRESSION)
SECTION_ORDER = ("indication", "comparison", "findings", "impression")


Stretch = tuple[Section, int, int]  # with its start and end
# A stretch and its normalised text. Not a NamedTuple, which is far slower to pickle.
Span = tuple[Section, int, int, str]

HEADERS = {
    Section.FINDINGS: r"findings?(?: (?:and|&) impressions?)?|report|results?|observations?",
    Section.IMPRESSION: r"(?:final )?impressions?|conclusions?|opinion|summary|addendum",
    Section.INDICATION: (
        r"(?:clinical |patient )?(?:indications?|history)(?:\(s\))?"
        r"|clinical(?: information| details| data| question)?"
        r"|reason(?: for (?:the |this )?(?:exam|examination|study|request))?"
    ),
    Section.COMPARISON: r"comparisons?(?: stud(?:y|ies)| exams?| films?)?|prior stud(?:y|ies)",
    Section.TECHNIQUE: r"technique|examination|exam|procedure|views",
    Section.RECOMMENDATION: r"recommendations?(?:\(s\))?|notification",
}
_NAMES = "|".join(f"(?P<{section.name}>{names})" for section, names in HEADERS.items())
HEADER = re.compile(rf"\b(?:{_NAMES})[ \t]*(?::|$)", re.IGNORECASE | re.MULTILINE)
# Trying every name at every word would take half of the splitter's time.
HEADER_END = re.compile(r":|$(?<!\.)", re.MULTILINE)
HEADER_AT_END = re.compile(rf"\b(?:{_NAMES})[ \t]*:?\Z", re.IGNORECASE)
LONGEST_HEADER = 45
ANATOMY_HEADER = re.compile(
    r"^[ \t]*(?:lungs?|heart|mediastinum|pleura|bones|chest)[ \t]*:", re.IGNORECASE | re.MULTILINE
)
BLANK_LINE = re.compile(r"(?<=\S)[ \t]*\n[ \t]*\n")
BREAK = re.compile(r"[.?!]+[\"')\]]*|\n")
LIST_MARK = re.compile(r"(?:\(?\d{1,2}(?:\)|\.(?!\d))|[-*•]+)\s*")
LINE_OF_ITS_OWN = re.compile(
    r"[ \t]*(?:\n|\(?\d{1,2}(?:\)|\.(?!\d))|[-*•]\s|[A-Z][A-Za-z/ ]{2,30}:)"
)
UNFINISHED_LINE = re.compile(
    r"(?:[,:/-]|\b(?:no|not|without|of|or|and|nor|the|an?|with|for|in|to|is|are|any))[ \t]*$",
    re.IGNORECASE,
)
ABBREVIATION = re.compile(
    r"\b(?:approx|dr|drs|mr|mrs|vs|e\.g|i\.e|a\.m|p\.m|m\.d|cf|incl|esp|rt|lt|bilat|fig|st)$",
    re.IGNORECASE,
)
UNIT = re.compile(r"(?:\d|\b)(?:cm|mm|ml|cc|yr|y\.o|etc)$", re.IGNORECASE)
DOTTED = re.compile(r"\b(?:e\.g|i\.e|[ap]\.m|m\.d|y\.o|p\.a|a\.p)\b", re.IGNORECASE)
LETTER = re.compile(r"[^\W\d_]")
INITIAL_AND_SURNAME = re.compile(r" [A-Z]\. [\w'-]+(?:[,.\n]|$| on | at )")
WRAPPED_LINE_LENGTH = 55


def report_from_sections(sections: Mapping[str, str]) -> str:
    """One text with headers, or none if the radiologist's own part is empty."""
    if not (sections.get("findings") or sections.get("impression")):
        return ""
    return "\n\n".join(
        f"{name.upper()}: {sections[name]}" for name in SECTION_ORDER if sections.get(name)
    )


def split_report(text: str) -> list[Span]:
    """The sentences, without boilerplate, of a report whose lines end in a bare line feed."""
    spans = []
    for section, start, end in _without_letterhead(text, list(_sections(text))):
        in_signature = False
        for first, last in _pieces(text, start, end):
            if sentence := _sentence_in(text[first:last]):
                offset, length, normalised, is_notice = sentence
                if in_signature or is_notice:
                    # "Signed by Ann B." goes on in the next piece.
                    in_signature = bool(is_notice and INITIAL_AND_SURNAME.match(text, last - 3))
                else:
                    spans.append((section, first + offset, first + offset + length, normalised))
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


def _without_letterhead(text: str, sections: list[Stretch]) -> list[Stretch]:
    """Text above "Examination:" or "History:" is a letterhead, if the findings come later."""
    kinds = [section for section, _, _ in sections]
    opens_late = kinds[1:2] in ([Section.TECHNIQUE], [Section.INDICATION])
    if opens_late and (Section.FINDINGS in kinds or "FINAL REPORT" in text[: sections[0][2]]):
        return sections[1:]
    return sections


def _sections(text: str) -> Iterator[Stretch]:
    section, start = Section.BODY, 0
    for end in HEADER_END.finditer(text):
        earliest = max(start, end.start() - LONGEST_HEADER)
        earliest = max(earliest, text.rfind("\n", earliest, end.start()))
        header = HEADER_AT_END.search(text, earliest, end.end())
        if header and _stands_alone(text, header):
            yield from _end_preamble(text, section, start, header.start(), is_last=False)
            section, start = Section[header.lastgroup or ""], header.end()
    yield from _end_preamble(text, section, start, len(text), is_last=True)


def _stands_alone(text: str, header: re.Match[str]) -> bool:
    """Whether this is a header, and not the end of "no acute findings:" or of a wrapped line."""
    before = text[max(0, header.start() - 80) : header.start()].rstrip(" \t*#")
    starts_line = not before or before.endswith("\n")
    if header[0].endswith(":"):
        return starts_line or before.endswith((".", "?", "!")) or header[0].isupper()
    return starts_line and header[0][0].isupper()


def _end_preamble(
    text: str, section: Section, start: int, end: int, is_last: bool
) -> Iterator[Stretch]:
    """Many reports give their findings no header: they follow the preamble as a paragraph."""
    if section not in LABELLED_SECTIONS and section != Section.RECOMMENDATION:
        findings_follow = not is_last and text[end : end + 7].lower() == "finding"
        gap = BLANK_LINE.search(text, start, end) or ANATOMY_HEADER.search(text, start, end)
        if gap and not findings_follow:
            yield section, start, gap.start()
            section, start = Section.BODY, gap.start()
    yield section, start, end


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for mark in BREAK.finditer(text, start, end):
        ends = _line_ends_sentence if mark[0] == "\n" else _stop_ends_sentence
        if ends(text, start, mark.start(), mark.end()):
            yield start, mark.end()
            start = mark.end()
    yield start, end


def _stop_ends_sentence(text: str, start: int, stop: int, after: int) -> bool:
    before, following = text[max(start, stop - 8) : stop], text[after : after + 12]
    if text[stop] == "?":
        # A leading question mark hedges what follows it: "? pneumonia", "opacity, ?effusion".
        hedges_next = not before.strip() or (before[-1] in " (" and following[:1].isalpha())
        return not hedges_next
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


def _line_ends_sentence(text: str, start: int, newline: int, after: int) -> bool:
    """A line break inside hard-wrapped text continues the sentence; one in a list ends it."""
    line = text[text.rfind("\n", 0, newline) + 1 : newline]
    following = text[after : after + 40].lstrip(" \t")
    if LINE_OF_ITS_OWN.match(following):
        return True
    if UNFINISHED_LINE.search(line[-16:]):
        return False
    if following[:3].lower() == "no " or following[:2].istitle():
        return True
    is_short = len(line) < WRAPPED_LINE_LENGTH
    return is_short and not (following[:1].islower() and not line.islower())
