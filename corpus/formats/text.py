"""From a file, perhaps gzipped, to lines of text."""

import codecs
import gzip
import io
import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import charset_normalizer

from common.refusal import Refusal
from corpus.formats.archives import DAMAGED, Allowance
from corpus.formats.limits import BYTES_FOR_A_LINE, MAX_LINE_CHARACTERS
from corpus.formats.records import File

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
CHOOSE_ENCODING = "Save it as UTF-8, or choose its encoding (--encoding)."
SAMPLE_BYTES = 2**20
HIGH_BYTES = bytes(range(128, 256))


def suffix_of(path: Path) -> str:
    """In lower case, and ".csv" for a .csv.gz too."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_encoding(name: str) -> bool:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return False
    return True


def usual_encoding(content: bytes, candidates: Sequence[str] = ("utf_8", "cp1252")) -> str:
    """Which of the candidates some bytes are in. Raises UnicodeError if they are in none."""
    if content.isascii() and b"\0" not in content:
        return "utf_8"
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=list(candidates), threshold=math.inf
    )
    # Valid UTF-8 is no accident, however odd its no-break spaces look to the library.
    if b"\0" not in content and any(match.encoding == "utf_8" for match in matches):
        return "utf_8"
    if (best := matches.best()) is None:
        raise UnicodeError
    return best.encoding


class Text:
    """Iterating gives its lines with their ends, as often as wanted."""

    def __init__(self, path: Path, encoding: str = "") -> None:
        if not path.is_file():
            raise Refusal(f"{path} is not a file.")
        if encoding and not is_encoding(encoding):
            raise unknown_encoding(encoding)
        self.path = path
        sample = self._measure_and_sample()
        try:
            encoding = encoding or usual_encoding(sample, ENCODINGS)
        except UnicodeError:
            raise Refusal(
                f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. {CHOOSE_ENCODING}"
            ) from None
        self._encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding

    def __iter__(self) -> Iterator[str]:
        with io.TextIOWrapper(self._open(), self._encoding, newline="") as file:
            try:
                for line in iter(partial(file.readline, MAX_LINE_CHARACTERS), ""):
                    if len(line) == MAX_LINE_CHARACTERS:
                        raise Refusal(
                            f"{self.path.name} has a line of over {MAX_LINE_CHARACTERS:,} "
                            "characters, the limit."
                        )
                    yield line
            except UnicodeError:
                name = self._encoding.removesuffix("-sig")
                raise Refusal(f"{self.path.name} is not all {name}. {CHOOSE_ENCODING}") from None

    def _open(self) -> Any:
        return gzip.open(self.path) if self.path.suffix.lower() == ".gz" else self.path.open("rb")

    def _measure_and_sample(self) -> bytes:
        """Refuses a file that unpacks to too much. The sample is the first stretch beyond ASCII."""
        sample = b""
        allowance = Allowance(File(self.path.name, self.path), is_text=True)
        try:
            with self._open() as file:
                for chunk in iter(partial(file.read, SAMPLE_BYTES), b""):
                    lines = chunk.count(b"\n") or chunk.count(b"\r")
                    allowance.spend(len(chunk) + lines * BYTES_FOR_A_LINE, members=0)
                    if not sample and (not chunk.isascii() or b"\0" in chunk):
                        sample = chunk.rstrip(HIGH_BYTES) if len(chunk) == SAMPLE_BYTES else chunk
        except DAMAGED:
            raise Refusal(f"{self.path.name} is damaged, or is not a gzip file.") from None
        return sample


def unknown_encoding(name: str) -> Refusal:
    return Refusal(f"There is no encoding {name[:40]!r}. Try utf-8, cp1250 or iso-8859-2.")
