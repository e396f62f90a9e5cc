"""From a file to its messages, each decoded by its own MSH-18.

python-hl7 reads a batch whole and in one encoding, so one bad message would cost the file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from common.refusal import Refusal
from corpus.formats.limits import MAX_LINE_CHARACTERS, MAX_MESSAGE_LINES
from corpus.formats.records import File
from corpus.formats.text import Text, is_encoding, usual_encoding

MESSAGE_START = re.compile(r"MSH([^\w\s])(?:(?!\1)[^\w\s]){2,5}\1")
ENVELOPE = re.compile(r"[FB][HT]S(?:[^\w\s]|$)")
MLLP_BETWEEN_MESSAGES = re.compile(r"[\x0b\x1c](?=MSH)")
# Latin-1 maps each byte to one character, so a message can be decoded once its header is known.
UNDECODED = "latin-1"
BYTE_ORDER_MARK = "\ufeff".encode().decode(UNDECODED)
# HL7's table 0211. Engines put the first four on anything, so they count as no statement.
CHARACTER_SETS = {
    "": "",
    "ASCII": "",
    "8859/1": "",
    "UNICODE": "",
    "UNICODE UTF-8": "utf-8",
    "UNICODE UTF-16": "",
    "ISO IR6": "",
    "ISO IR100": "",
    "ISO IR192": "utf-8",
    "ISO IR14": "shift_jis",
    "ISO IR87": "iso2022_jp",
    "ISO IR159": "iso2022_jp_2",
    "GB 18030-2000": "gb18030",
    "KS X 1001": "euc_kr",
    "BIG-5": "big5",
}


@dataclass
class Frame:
    """One message as the file has it."""

    is_decoded: bool
    lines: list[str] = field(default_factory=list)
    line_count: int = 0
    size: int = 0

    def add(self, line: str) -> None:
        self.line_count += 1
        self.size += len(line)
        if self.line_count <= MAX_MESSAGE_LINES and self.size <= MAX_LINE_CHARACTERS:
            self.lines.append(line)

    def decode(self, chosen_encoding: str) -> tuple[list[str], str]:
        """Its lines, and the encoding of its hex escapes, which is "" if none is stated."""
        if self.line_count > MAX_MESSAGE_LINES:
            raise Refusal(f"the message has over {MAX_MESSAGE_LINES:,} lines, the limit")
        if self.size > MAX_LINE_CHARACTERS:
            raise Refusal(f"the message is over {MAX_LINE_CHARACTERS:,} characters, the limit")
        if not MESSAGE_START.match(self.lines[0]):
            raise Refusal("the message does not begin with an MSH segment")
        text = "\r".join(self.lines)
        encoding = chosen_encoding or _declared_encoding(
            self.lines[0], is_needed=not text.isascii()
        )
        if not self.is_decoded:
            content = text.encode(UNDECODED)
            try:
                text = content.decode(encoding or usual_encoding(content))
            except UnicodeError:
                raise Refusal(
                    "the message is not in the character set that MSH-18 names; choose its encoding"
                ) from None
        return text.split("\r"), encoding


def frames_in(file: File, chosen_encoding: str) -> Iterator[Frame]:
    text = Text(file.path, chosen_encoding or UNDECODED)
    is_decoded = bool(chosen_encoding)
    if not chosen_encoding and "\0" in next(iter(text), "")[:8]:  # UTF-16
        text, is_decoded = Text(file.path), True
    frame = Frame(is_decoded)
    for line in _unwrapped_lines(text):
        if MESSAGE_START.match(line) and frame.lines:
            yield frame
            frame = Frame(is_decoded)
        if (line or frame.lines) and not ENVELOPE.match(line):
            frame.add(line)
    if not frame.lines:
        raise Refusal("the file holds no message")
    yield frame


def _unwrapped_lines(text: Text) -> Iterator[str]:
    """Without line ends, MLLP's frames, or the byte order marks of files that were joined."""
    for line in text:
        for part in MLLP_BETWEEN_MESSAGES.split(line):
            yield part.removeprefix(BYTE_ORDER_MARK).strip("\x0b\x1c\x1a\r\n\ufeff")


def _declared_encoding(header: str, is_needed: bool) -> str:
    fields = header.split(header[3], 18)
    repeats = fields[17].split(header[5]) if len(fields) > 17 else [""]
    # A later repeat names the set that the message switches to, which includes ASCII.
    name = repeats[-1].strip().upper()
    if name in CHARACTER_SETS:
        return CHARACTER_SETS[name]
    if is_encoding(python_name := name.replace("8859/", "ISO8859-")):
        return python_name
    if is_needed:
        raise Refusal(f"MSH-18 names the unknown character set {name[:20]!r}; choose the encoding")
    return ""
