"""A message's segments and fields, parsed by python-hl7.

Escapes are undone here. The library's own function logs the text that it cannot unescape, drops
all that follows a stray backslash, and takes hex escapes for Latin-1.
"""

import re

import hl7

from common.refusal import Refusal
from corpus.formats.limits import MAX_MESSAGE_FIELDS
from corpus.formats.text import usual_encoding

# "@" stands for the message's escape character.
ESCAPE = (
    r"(?P<hex>(?:@X(?:[0-9A-Fa-f]{2})+@)+)"
    r"|@(?:(?P<delimiter>[FSRETP])"
    r"|\.(?P<command>(?i:br|sp|ce|sk|in|ti|fi|nf)) ?(?P<count>[+-]?\d{0,4}) ?"
    r"|[HN]|C[0-9A-Fa-f]{4}|M[0-9A-Fa-f]{4,6}|Z\w{0,40})@"
)
NULL = '""'
OBX_STATUS = 11


class Escapes:
    def __init__(self, message: hl7.Message, encoding: str) -> None:
        _, field, self.repeat, component, subcomponent = message.separators
        self._delimiters = {
            "F": field,
            "R": self.repeat,
            "S": component,
            "T": subcomponent,
            "E": message.esc,
            "P": "#",
        }
        self._character: str = message.esc
        self._pattern = re.compile(ESCAPE.replace("@", re.escape(message.esc)))
        self._encoding = encoding

    def undo(self, text: str) -> str:
        if self._character in text:
            text = self._pattern.sub(self._meaning, text).replace("\r\n", "\n").replace("\r", "\n")
        return "" if text == NULL else text

    def decode(self, content: bytes) -> str:
        try:
            return content.decode(self._encoding or usual_encoding(content))
        except UnicodeError:
            return content.decode("cp1252", "replace")

    def _meaning(self, escape: re.Match[str]) -> str:
        if escape["hex"]:
            # The bytes of one character may be spread over several escapes.
            return self.decode(bytes.fromhex(re.sub("[^0-9A-Fa-f]", "", escape["hex"])))
        if escape["delimiter"]:
            return self._delimiters[escape["delimiter"]]
        if not escape["command"]:
            return ""  # highlighting, a change of character set, or a sender's own escape
        command = escape["command"].lower()
        if command == "sp" and escape["count"] not in ("", "0", "1"):
            return "\n\n"
        return "\n" if command in ("br", "sp", "ce") else " "


class Segment:
    """Its fields by number, unescaped. One that is missing is empty."""

    def __init__(self, parsed: hl7.Segment, escapes: Escapes) -> None:
        self.name = str(parsed[0])
        self.escapes = escapes
        self._fields = list(parsed)

    def repeats(self, number: int) -> list[list[str]]:
        """Each repeat has its components and subcomponents in one list."""
        if number >= len(self._fields):
            return [[""]]
        return [
            [self.escapes.undo(part).strip() for part in _leaves(repeat)]
            for repeat in self._fields[number]
        ]

    def parts(self, number: int) -> list[str]:
        return self.repeats(number)[0]

    def value(self, number: int) -> str:
        return self.parts(number)[0]

    def text(self, number: int) -> str:
        """A line for each repeat. Senders seldom escape the "&" or "^" in a report."""
        whole = str(self._fields[number]) if number < len(self._fields) else ""
        return "\n".join(map(self.escapes.undo, whole.split(self.escapes.repeat)))


def parse_segments(lines: list[str], encoding: str) -> list[Segment]:
    """`lines` begin with an MSH segment."""
    separator = lines[0][3]
    delimiters = separator + lines[0].split(separator, 2)[1][:4]
    if len(set(delimiters)) < len(delimiters):
        raise Refusal("MSH-2 names one delimiter twice")
    text = "\r".join(_whole_segments(lines, separator, repeat=delimiters[2]))
    # The library makes an object of each, so a message of nothing else would fill the memory.
    if sum(map(text.count, delimiters[:3] + delimiters[4:])) > MAX_MESSAGE_FIELDS:
        raise Refusal(f"the message has over {MAX_MESSAGE_FIELDS:,} fields, the limit")
    message = hl7.parse(text)
    escapes = Escapes(message, encoding)
    return [Segment(segment, escapes) for segment in message]


def _leaves(item: str | hl7.Container) -> list[str]:
    if isinstance(item, str):
        return [item]
    return [leaf for inner in item for leaf in _leaves(inner)]


def _whole_segments(lines: list[str], separator: str, repeat: str) -> list[str]:
    """Joins each segment with the ADD segments and the stray lines that continue it."""
    segment_start = re.compile(rf"[A-Z][A-Z0-9]{{2}}{re.escape(separator)}")
    segments: list[str] = []
    blank_lines = ""
    for line in lines:
        if line.startswith("ADD" + separator):
            segments[-1] = _continued(segments[-1], line[4:], separator, repeat)
        elif segment_start.match(line):
            segments.append(line)
        elif line not in ("", "ADD"):
            # A line break that the sender left unescaped inside a text.
            segments[-1] += f"{blank_lines}\n{line}"
        blank_lines = "" if line else "\n"
    return segments


def _continued(segment: str, addition: str, separator: str, repeat: str) -> str:
    fields = segment.split(separator)
    text = addition.split(separator)[0]
    if fields[0] == "OBX" and len(fields) > OBX_STATUS and fields[OBX_STATUS] and len(text) > 1:
        # By the standard ADD goes on at the segment's end. Some senders close the OBX first.
        fields[5] += repeat + text
        return separator.join(fields)
    return segment + addition
