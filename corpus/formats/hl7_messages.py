"""HL7 v2 ORU^R01 messages, one to a file or many.

They are split here, since python-hl7 logs the text that it cannot unescape, and drops all that
follows a stray backslash.
"""

import datetime
import re
from collections.abc import Iterator

from dateutil import parser

from common.refusal import Refusal
from corpus.formats import cells
from corpus.formats.limits import MAX_LINE_CHARACTERS, MAX_MESSAGE_LINES
from corpus.formats.records import ExamRecord, File, ReadOptions, Records, Rejected
from corpus.formats.text import Text
from corpus.report_text.sentences import HEADER

ENVELOPE = ("FHS", "BHS", "BTS", "FTS")
TEXT_TYPES = ("TX", "FT", "ST", "")
WITHDRAWN = ("X", "D", "W", "CANCELED", "CANCELLED")
SECTION_CODES = {"IMP": "Impression", "ADT": "Addendum", "REC": "Recommendation"}
# The fields that name a person, and in each the components that hold the name.
NAMES = {
    "PID": ((5, 6, 9), slice(0, 3)),
    "NK1": ((2,), slice(0, 3)),
    "PV1": ((7, 8, 9, 17), slice(1, 4)),
    "ORC": ((10, 11, 12), slice(1, 4)),
    "OBR": ((16, 28, 32, 33, 34, 35), slice(1, 4)),
    "OBX": ((16,), slice(1, 4)),
}
IDENTIFIERS = {"PID": (2, 3, 4, 11, 13, 14, 18, 19), "PV1": (19,), "OBR": (2, 3, 18)}
DELIMITERS = re.compile(r"MSH([^\w\s]{5})")
ESCAPE = r"@(?:([FSRET])|X((?:[0-9A-Fa-f]{2})+)|(\.(?:br|sp|ce)[ \d]*)|[HN]|\.[a-z]{2}[ +\d-]*)@"
MOMENT = re.compile(r"(\d{8})(\d{0,6})(?:\.\d+)?([+-]\d{4})?")
Segment = list[str]
PLACE = re.compile(r"([A-Z][A-Z0-9]{2})[-.](\d{1,2})")


def read_hl7_file(file: File, options: ReadOptions) -> Records:
    for number, segments in enumerate(_messages(file), 1):
        item = f"{file.name}, message {number}"
        try:
            yield from list(Message(segments).exams(item, options))
        except Refusal as cause:
            yield Rejected(item, str(cause))


def _messages(file: File) -> Iterator[list[str]]:
    segments: list[str] = []
    size = lines = 0
    for line in Text(file.path):
        segment = line.strip("\x0b\x1c\r\n")  # with MLLP's frame
        if segment.startswith("MSH") and segments:
            yield segments
            segments, size, lines = [], 0, 0
        if (lines := lines + 1) > MAX_MESSAGE_LINES:
            raise Refusal(f"a message has over {MAX_MESSAGE_LINES:,} lines, the limit")
        if (size := size + len(segment)) > MAX_LINE_CHARACTERS:
            raise Refusal(f"a message is over {MAX_LINE_CHARACTERS:,} characters, the limit")
        if segments and not re.match(rf"\w{{3}}{re.escape(segments[0][3:4])}", segment):
            # A line break that the sender left unescaped inside a text.
            segments[-1] += f"\n{segment}" if segment else ""
        elif segment and not segment.startswith(ENVELOPE):
            segments.append(segment)
    if not segments:
        raise Refusal("the file holds no message")
    yield segments


class Message:
    def __init__(self, segments: list[str]) -> None:
        if not (declared := DELIMITERS.match(segments[0])):
            raise Refusal("the message does not begin with an MSH segment")
        field, self._component, self._repeat, escape, self._subcomponent = list(declared[1])
        self._segments = [segment.split(field) for segment in segments]
        self._segments[0].insert(1, field)  # MSH counts the separator as its first field.
        self._escaped = dict(zip("FSRET", declared[1], strict=True))
        self._escape = re.compile(ESCAPE.replace("@", re.escape(escape)))

    def exams(self, item: str, options: ReadOptions) -> Records:
        """One for each order, from the segments of its patient and of its own."""
        kind = self._parts(self._segments[0], 9)[0][:2]
        if kind not in (["ORU", "R01"], ["ORU"]):
            raise Refusal(f"the message is {'^'.join(kind)[:20]}, not ORU^R01")
        shared, orders = [self._segments[0]], []
        current = shared
        for segment in self._segments[1:]:
            name = segment[0]
            if name == "PID":
                current = shared = [self._segments[0]]
            elif name in ("ORC", "OBR") and (current is shared or self._find(current, "OBR")):
                orders.append(current := list(shared))
            current.append(segment)
        if not orders:
            raise Refusal("the message has no OBR segment")
        for order in orders:
            try:
                yield self._exam(item, order, options)
            except Refusal as cause:
                yield Rejected(item, str(cause))

    def _exam(self, item: str, segments: list[Segment], options: ReadOptions) -> ExamRecord:
        def value(place: str) -> str:
            if not (match := PLACE.fullmatch(place.upper())):
                return ""
            return self._parts(self._find(segments, match[1]), int(match[2]))[0][0].strip()

        if value("OBR-25").upper() in WITHDRAWN:
            raise Refusal("the result was cancelled or withdrawn")
        if not (report := self._report(segments)):
            raise Refusal("the message has no report text")
        numbers = self._parts(self._find(segments, "PID"), 3)
        record_number = next((each[0] for each in numbers if each[4:5] == ["MR"]), value("PID-3"))
        uid = cells.read_uid(value("ZDS-1") or value("IPC-3"))
        date = cells.compact_date(value("OBR-7") or value("OBR-6") or value("OBR-22"))
        chosen = {field: value(place) for field, place in options.columns.items()}
        return ExamRecord(
            item,
            chosen.get("exam_id") or value("OBR-3") or value("OBR-18") or value("OBR-2") or uid,
            chosen.get("patient_id") or record_number or value("PID-2"),
            report,
            age=cells.age_on(date, cells.compact_date(value("PID-7"))),
            sex=cells.SEXES.get(value("PID-8").lower(), ""),
            date=date,
            study_uid=uid,
            amends=True,
            issued=_moment(value("OBR-22") or value("MSH-7")),
            names=list(self._names(segments)),
            identifiers=[
                parts[0]
                for segment in segments
                for field in IDENTIFIERS.get(segment[0], ())
                for parts in self._parts(segment, field)
            ],
        )

    def _report(self, segments: list[Segment]) -> str:
        lines, section = [], ""
        for segment in (each for each in segments if each[0] == "OBX"):
            kind, status = (self._parts(segment, field)[0][0].upper() for field in (2, 11))
            if kind not in TEXT_TYPES or status in WITHDRAWN or len(segment) <= 5:
                continue
            text = "\n".join(map(self._unescape, segment[5].split(self._repeat)))
            # Some senders name the section only in the observation's identifier.
            names = (SECTION_CODES.get(name, name) for name in self._parts(segment, 3)[0])
            named = next((name for name in names if HEADER.fullmatch(name)), "")
            if named and named != section and not HEADER.match(text.strip()):
                lines.append(f"\n{named.upper()}:")
            section = named
            lines.append(text)
        return re.sub(r"\n\s*\n", "\n\n", "\n".join(lines)).strip()

    def _names(self, segments: list[Segment]) -> Iterator[str]:
        for segment in segments:
            fields, components = NAMES.get(segment[0], ((), slice(0)))
            for field in fields:
                yield from (" ".join(parts[components]) for parts in self._parts(segment, field))

    @staticmethod
    def _find(segments: list[Segment], name: str) -> Segment:
        return next((segment for segment in segments if segment[0] == name), [])

    def _parts(self, segment: Segment, field: int) -> list[list[str]]:
        """A field's repeats, each with its components and subcomponents in one list."""
        text = segment[field] if field < len(segment) else ""
        return [
            [self._unescape(part) for part in repeat.split(self._component)]
            for repeat in text.replace(self._subcomponent, self._component).split(self._repeat)
        ]

    def _unescape(self, text: str) -> str:
        def meaning(escape: re.Match[str]) -> str:
            if escape[2]:
                return bytes.fromhex(escape[2]).decode("cp1252", "replace")
            return "\n" if escape[3] else self._escaped.get(escape[1], "")

        plain = self._escape.sub(meaning, text).replace("\r\n", "\n").replace("\r", "\n")
        return "" if plain == '""' else plain


def _moment(text: str) -> datetime.datetime | None:
    """Without an offset it is taken as UTC: it only orders one sender's messages."""
    if not (match := MOMENT.fullmatch(text)):
        return None
    try:
        return parser.isoparse(f"{match[1]}T{match[2]:0<6}{match[3] or 'Z'}").astimezone()
    except (ValueError, OverflowError):
        return None
