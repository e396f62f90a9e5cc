"""The text, section and status of each OBX segment of an order."""

import base64
import re
from dataclasses import dataclass, field

from common.refusal import Refusal
from corpus.formats.hl7.segments import Segment
from corpus.formats.records import ReportStatus
from corpus.formats.statuses import read_status
from corpus.report_text.sections import HEADER

TEXT_TYPES = ("TX", "FT", "ST", "")
CODED_TYPES = ("CE", "CWE", "CNE", "CF")
DOCUMENT_TYPE = "ED"
ADDENDUM, HISTORY = "ADDENDUM", "HISTORY"
# By header: HL7's observation suffixes, LOINC's codes, and DICOM's older codes for them.
SECTION_CODES = {
    HISTORY: "18785-6 11329-0 55115-0 55108-5 55752-0 59768-2 29299-5 HX HIS IND 121060 121109",
    "TECHNIQUE": "55111-9 73569-6 TCM TEC TECH 121064 121065",
    "COMPARISON": "18834-2 55114-3 CMP COMP 121066 121068",
    "FINDINGS": "18782-3 59776-5 FND FIND 121070 121071",
    "IMPRESSION": "19005-8 55110-1 55112-7 IMP 121072 121073 121076 121077",
    "RECOMMENDATION": "18783-1 73568-8 REC 121074 121075",
    ADDENDUM: "55107-7 ADT ADD 121078",
}
HEADER_BY_CODE = {code: name for name, codes in SECTION_CODES.items() for code in codes.split()}
# For a sender's own codes, the words in their names.
SECTION_WORDS = {
    ADDENDUM: re.compile(r"addend", re.IGNORECASE),
    "IMPRESSION": re.compile(r"impression|conclusion", re.IGNORECASE),
    HISTORY: re.compile(r"reason|indication|history|symptom|admit|clinical (?:inf|det|que)", re.I),
    "COMPARISON": re.compile(r"comparison|previous|prior\b", re.IGNORECASE),
    "FINDINGS": re.compile(r"finding", re.IGNORECASE),
    "TECHNIQUE": re.compile(r"techn|\bdose\b", re.IGNORECASE),
    "RECOMMENDATION": re.compile(r"recommend", re.IGNORECASE),
}
WORD = re.compile(r"[^\W\d_]{3}")


@dataclass
class Observation:
    identifier: list[str]
    header: str  # of the section that the identifier names, if it names one
    status: ReportStatus
    lines: list[str] = field(default_factory=list)
    unread: str = ""  # why its content gives no text


def observations_in(segments: list[Segment]) -> list[Observation]:
    """Those that are part of a report, each with the notes that follow it."""
    observations: list[Observation] = []
    document: list[Segment] = []  # A long one is spread over several segments.
    last = None
    for segment, following in zip(segments, [*segments[1:], None], strict=True):
        if segment.name == "NTE" and last:
            last.lines.append(segment.text(3))
        if segment.name != "OBX":
            continue
        kind = segment.value(2).upper()
        identifier = segment.parts(3)
        last = Observation(identifier, _header_for(identifier), _status_of(segment))
        if kind in TEXT_TYPES:
            if len(segment.text(6).split()) > 1:
                raise Refusal("an OBX has text in OBX-6, as if a field separator was not escaped")
            last.lines.append(segment.text(5))
        elif kind in CODED_TYPES:
            _read_codes(segment, last)
        elif kind == DOCUMENT_TYPE:
            document.append(segment)
            if following and _is_same_document(segment, following):
                continue
            _read_document(document, last)
            document = []
        elif not following or following.name != "NTE":
            continue  # a number, a date or a link
        observations.append(last)
    return observations


def status_in(segment: Segment, number: int) -> ReportStatus:
    try:
        return read_status(segment.value(number))
    except ValueError as error:
        raise Refusal(f"in {segment.name}-{number}, {error}") from None


def _status_of(segment: Segment) -> ReportStatus:
    # S is "scheduled" for an order, and "partial" for an observation.
    if segment.value(11).upper() == "S":
        return ReportStatus.PRELIMINARY
    return status_in(segment, 11)


def _header_for(identifier: list[str]) -> str:
    for part in identifier:
        if part.upper() in HEADER_BY_CODE:
            return HEADER_BY_CODE[part.upper()]
    for part in identifier:
        if HEADER.fullmatch(part):
            return part.upper().rstrip(": ")
    name = " ".join(identifier)
    return next((header for header, words in SECTION_WORDS.items() if words.search(name)), "")


def _read_codes(segment: Segment, observation: Observation) -> None:
    for parts in segment.repeats(5):
        code = parts[0]
        # The code's own text, the other code's, or the original text.
        meaning = next(
            (parts[index] for index in (1, 4, 8) if index < len(parts) and parts[index]), ""
        )
        if not meaning and WORD.search(code) and not re.search(r"\d", code):
            meaning = code
        if meaning:
            # Outside a section the identifier is a question, such as "Pneumothorax", to answer.
            question = "" if observation.header else "".join(observation.identifier[1:2])
            sentence = f"{question}: {meaning}" if question else meaning
            observation.lines.append(sentence if sentence.endswith((".", "?")) else f"{sentence}.")
        elif code and observation.header in ("FINDINGS", "IMPRESSION"):
            observation.unread = "a finding is a code without its text, which cannot be read"


def _is_same_document(segment: Segment, following: Segment) -> bool:
    return (
        following.name == "OBX"
        and all(following.parts(number) == segment.parts(number) for number in (2, 3, 11))
        and following.parts(5)[:4] == segment.parts(5)[:4]
    )


def _read_document(segments: list[Segment], observation: Observation) -> None:
    """An ED value is: source application, type, subtype, encoding, data."""
    parts = segments[0].parts(5)
    names = [part.upper() for part in parts[:-1]]
    pieces = [segment.parts(5)[-1] for segment in segments]
    try:
        if "BASE64" in names:
            # Each piece may have its own padding.
            blocks = re.findall(r"[^=]+", re.sub(r"\s", "", "".join(pieces)))
            content = b"".join(base64.b64decode(block + "==") for block in blocks)
        elif "HEX" in names:
            content = bytes.fromhex("".join(pieces))
        else:
            whole = "\n".join(segment.text(5) for segment in segments)
            content = re.sub(r"(?m)^(?:[^^\n]{0,60}\^){3,4}", "", whole).encode()
    except ValueError:
        observation.unread = "an attached document is damaged"
        return
    if content.lstrip().startswith(b"%PDF") or any("PDF" in name for name in names[:3]):
        observation.unread = "an attached PDF cannot be read; send the report as text, HTML or RTF"
    elif re.search(rb"[\0-\x08]", content.rstrip(b"\0")):
        observation.unread = "an attached document is not text, HTML or RTF, and cannot be read"
    elif "BASE64" in names or "HEX" in names:
        observation.lines.append(segments[0].escapes.decode(content.rstrip(b"\0")))
    else:
        observation.lines.append(content.decode())
