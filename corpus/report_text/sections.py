"""Cutting a report at its headers. Raise SPLITTER_VERSION when that changes."""

import enum
import re
from collections.abc import Iterator, Mapping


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
# These come before the findings, which may follow them without a header of their own.
PREAMBLE_SECTIONS = (Section.INDICATION, Section.COMPARISON, Section.TECHNIQUE)
SECTION_ORDER = ("indication", "comparison", "findings", "impression")

# A section, where its text starts and ends, and whether the findings may begin inside it.
Stretch = tuple[Section, int, int, bool]
# A section, and where its header starts and ends. None is a header that names the views.
Header = tuple[Section | None, int, int]

HEADERS = {
    Section.BODY: r"narrative",
    Section.FINDINGS: (
        r"findings?(?:(?: and | & | ?/ ?)impressions?)?|report|results?|observations?"
    ),
    Section.IMPRESSION: (
        r"(?:final |end of )?impressions?(?:\(s\))?|conclusions?|opinion|summary|addendum"
        r"|interpretation|critical (?:findings?|results?)"
    ),
    Section.INDICATION: (
        r"(?:clinical |patient )?(?:indications?|history)(?:\(s\))?"
        r"|clinical(?: information| info| details| data| question| notes?| statement)?"
        r"|reason(?: for (?:the |this )?(?:exam|examination|study|request|referral))?"
        r"|(?:admitting|referring|clinical) diagnosis|(?:signs and )?symptoms"
        r"|(?:underlying )?medical condition|question"
        r"|referral(?: data| information| details)?|data (?:on|from) the referral"
    ),
    Section.COMPARISON: r"comparisons?(?: stud(?:y|ies)| exams?| films?)?|prior stud(?:y|ies)",
    Section.TECHNIQUE: r"technique|examination|exam|procedure|views",
    Section.RECOMMENDATION: r"recommendations?(?:\(s\))?|notification",
}
_NAMES = "|".join(f"(?P<{section.name}>{names})" for section, names in HEADERS.items())
HEADER = re.compile(rf"\b(?:{_NAMES})[ \t]*(?::|$)", re.IGNORECASE | re.MULTILINE)
HEADER_AT_END = re.compile(rf"\b(?:{_NAMES})[ \t]*:?\Z", re.IGNORECASE)
LONGEST_HEADER = 45
LONGEST_VIEW_HEADER = 80
# As in "*** FINAL ADDENDUM ***" and "Addendum by Dr Lee:".
_ADDENDUM = (
    r"(?:(?i:final|report|start of|begin) )?A(?i:ddend(?:um|a)\b(?: report| begins| #? ?\d\b)?"
    r"(?: (?:by |from |on |dated |#|\(|\d|XXXX)[^:\n]{0,60}(?=:))?)"
)
ADDENDUM_FIRST = re.compile(rf"[\W_]*{_ADDENDUM}", re.IGNORECASE)
# Trying every name at every word would take half of the splitter's time.
HEADER_END = re.compile(r":|$(?<!\.)", re.MULTILINE)
HEADER_END_OR_ADDENDUM = re.compile(
    rf"(?P<addendum>^[^\w\n]{{0,40}}{_ADDENDUM}:?)|{HEADER_END.pattern}", re.MULTILINE
)
VIEW_WORDS = frozenset(
    """ap cxr film films frontal lat lateral pa portable projection projections radiograph
    radiographs radiography ray rays view views xr xray""".split()  # noqa: SIM905
)
VIEW_HEADER_WORDS = VIEW_WORDS | frozenset(
    """abdomen am and at bedside bilateral chest decubitus erect exam examination expiratory five
    four from hours inspiratory left mobile oblique of on one only pm rib ribs right semi series
    single standing study supine the thorax three two upright v with x
    xxxx""".split()  # noqa: SIM905
)
ANATOMY = (
    r"(?:lungs?|heart|mediastinum|hila|pleura|pleural spaces?|bones|osseous structures|soft tissues"
    r"|(?:cardiac|cardiomediastinal) silhouette|lines|tubes|(?:support )?devices|diaphragms?"
    r"|airways?|upper abdomen|chest wall)"
)
ANATOMY_LABEL = rf"{ANATOMY}(?:(?:,? and | & | ?/ ?|, ){ANATOMY}){{0,3}}[ \t]*:"
ANATOMY_LINE = re.compile(rf"^[ \t]*(?:{ANATOMY_LABEL}|chest[ \t]*:)", re.IGNORECASE | re.MULTILINE)
BLANK_LINE = re.compile(r"(?<=\S)[ \t]*\n[ \t]*\n")
NOT_SPACE = re.compile(r"\S")
FINDINGS_OR_IMPRESSION = re.compile(r"finding|(?:final )?impression|conclusion", re.IGNORECASE)
CHANGE_NOTICE = re.compile(r"\b(?:addend|amend|correct(?:ion|ed))", re.IGNORECASE)
WHOLE_REPORT_TITLE = re.compile(r"^\W{0,40}(?:final|original) report\b", re.I | re.MULTILINE)
FIRST_READING = re.compile(
    r"^[^\w\n]{0,40}(?:wet read|(?:preliminary|provisional) (?:report|read|finding|impression))",
    re.IGNORECASE | re.MULTILINE,
)
FINAL_READING = re.compile(
    r"^[^\w\n]{0,80}final (?:report|addendum)[^\w\n]{0,80}?(?::|$)", re.IGNORECASE | re.MULTILINE
)
AGREEMENT = re.compile(r"\b(?:agree|concur|(?:as|see) above)", re.IGNORECASE)


def report_from_sections(sections: Mapping[str, str]) -> str:
    """One text with headers, or none if the radiologist's own part is empty."""
    if not (sections.get("findings") or sections.get("impression")):
        return ""
    return "\n\n".join(
        f"{name.upper()}: {sections[name]}" for name in SECTION_ORDER if sections.get(name)
    )


def opens_as_addendum(text: str) -> bool:
    return ADDENDUM_FIRST.match(text) is not None


def is_only_an_addendum(text: str) -> bool:
    """Whether it opens as an addendum, and no whole report comes with it."""
    if not opens_as_addendum(text) or WHOLE_REPORT_TITLE.search(text):
        return False
    later = {section for section, _, _ in list(_headers(text))[1:]}
    return not {Section.FINDINGS, Section.IMPRESSION} <= later


def has_findings_or_impression(text: str) -> bool:
    """Whether it has such a header. "REPORT:" does not count, since it may head a mere title."""
    return any(FINDINGS_OR_IMPRESSION.match(text, start) for _, start, _ in _headers(text))


def only_names_views(text: str) -> bool:
    """As "Chest, two views" does. The word "views" alone is a header for the technique."""
    words = set(re.findall("[a-z]+", text.lower()))
    names_a_view = words & VIEW_WORDS or ("chest" in words and words & {"exam", "examination"})
    return bool(names_a_view) and words <= VIEW_HEADER_WORDS and words != {"views"}


def without_first_reading(text: str) -> str:
    """Blanks a wet read that stands above the final report. Every offset stays as it was."""
    if "FINAL " not in text.upper() or not (first := FIRST_READING.search(text)):
        return text
    if not (final := FINAL_READING.search(text, first.end())):
        return text
    if AGREEMENT.search(text, final.end()) and not has_findings_or_impression(text[final.end() :]):
        return text  # The final report has no findings of its own.
    return text[: first.start()] + "\n" * (final.start() - first.start()) + text[final.start() :]


def sections_of(text: str) -> list[Stretch]:
    """The text under each header, without the letterhead."""
    stretches: list[Stretch] = []
    end, findings_follow = len(text), False
    # From the last header to the first, since what a section holds depends on those below it.
    for section, header_start, start in reversed([(Section.BODY, 0, 0), *_headers(text)]):
        if section is None:
            section = Section.TECHNIQUE if findings_follow else Section.BODY
        if section in PREAMBLE_SECTIONS and not findings_follow:
            findings_start = _end_of_preamble(text, section, start, end)
            if findings_start < end:
                stretches.append((Section.BODY, findings_start, end, False))
            stretches.append((section, start, findings_start, True))
        else:
            stretches.append((section, start, end, False))
        if section in (Section.FINDINGS, Section.IMPRESSION):
            # "RESULT:" and "REPORT:" do not count, since they may come after the findings.
            findings_follow = text[header_start : header_start + 7].lower() == "finding"
        end = header_start
    stretches.reverse()
    return _without_letterhead(text, stretches)


def _end_of_preamble(text: str, section: Section, start: int, end: int) -> int:
    """Many reports give their findings no header: they follow the preamble as a paragraph."""
    if section == Section.INDICATION and (first := NOT_SPACE.search(text, start, end)):
        start = first.end()  # A blank line straight after "HISTORY:" does not end the history.
    gaps = (BLANK_LINE.search(text, start, end), ANATOMY_LINE.search(text, start, end))
    return min((gap.start() for gap in gaps if gap), default=end)


def _without_letterhead(text: str, stretches: list[Stretch]) -> list[Stretch]:
    """Text above "Examination:" or "History:" is a letterhead, if the findings come later."""
    kinds = [stretch[0] for stretch in stretches]
    end = stretches[0][2]
    opens_late = kinds[1:2] in ([Section.TECHNIQUE], [Section.INDICATION])
    if not opens_late or not (Section.FINDINGS in kinds or "FINAL REPORT" in text[:end]):
        return stretches
    if notice := CHANGE_NOTICE.search(text, 0, end):
        line_start = text.rfind("\n", 0, notice.start()) + 1
        return [(Section.BODY, line_start, end, False), *stretches[1:]]
    return stretches[1:]


def _headers(text: str) -> Iterator[Header]:
    section: Section | None = Section.BODY
    start = 0
    marks = HEADER_END_OR_ADDENDUM if "addend" in text.lower() else HEADER_END
    for mark in marks.finditer(text):
        header: Header | None
        if mark.lastgroup == "addendum":
            header = Section.IMPRESSION, mark.start(), mark.end()
        else:
            header = _named_header(text, start, mark)
            would_end_labels = header is not None and header[0] == Section.TECHNIQUE
            if would_end_labels or (header is None and section in PREAMBLE_SECTIONS):
                # Straight after "COMPARISON:", a line that names views is the comparison.
                header = _view_header(text, start, mark, needs_text_above=not header) or header
        if header:
            yield header
            section, _, start = header


def _named_header(text: str, start: int, mark: re.Match[str]) -> Header | None:
    earliest = max(start, mark.start() - LONGEST_HEADER)
    earliest = max(earliest, text.rfind("\n", earliest, mark.start()))
    found = HEADER_AT_END.search(text, earliest, mark.end())
    if found and _stands_alone(text, found):
        return Section[found.lastgroup or ""], found.start(), found.end()
    return None


def _stands_alone(text: str, header: re.Match[str]) -> bool:
    """Whether this is a header, and not the end of "no acute findings:" or of a wrapped line."""
    before = text[max(0, header.start() - 80) : header.start()].rstrip(" \t*#")
    starts_line = not before or before.endswith("\n")
    if header[0].endswith(":"):
        return starts_line or before.endswith((".", "?", "!")) or header[0].isupper()
    return starts_line and header[0][0].isupper()


def _view_header(
    text: str, start: int, mark: re.Match[str], needs_text_above: bool
) -> Header | None:
    """Such as "CHEST, TWO VIEWS:", under which many radiologists write their findings."""
    earliest = max(start, mark.start() - LONGEST_VIEW_HEADER)
    breaks = (text.rfind(each, earliest, mark.start()) for each in ("\n", ". "))
    first = max(earliest, max(breaks) + 1)
    if not only_names_views(text[first : mark.start()]):
        return None
    if needs_text_above and not NOT_SPACE.search(text, start, first):
        return None
    return None, first, mark.end()
