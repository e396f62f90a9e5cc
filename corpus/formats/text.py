"""From a file, perhaps gzipped, to lines of text."""

import gzip
import io
import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import charset_normalizer

from common.refusal import Refusal
from corpus.formats.archives import DAMAGED, Allowance
from corpus.formats.limits import MAX_LINE_CHARACTERS
from corpus.formats.records import File

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SAMPLE_BYTES = 2**20
HIGH_BYTES = bytes(range(128, 256))


def suffix_of(path: Path) -> str:
    """In lower case, and ".csv" for a .csv.gz too."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


class Text:
    """Iterating gives its lines with their ends, as often as wanted."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise Refusal(f"{path} is not a file.")
        self.path = path
        self._encoding = self._find_encoding()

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
                raise Refusal(f"{self.path.name} mixes encodings. Save it as UTF-8.") from None

    def _open(self) -> Any:
        return gzip.open(self.path) if self.path.suffix.lower() == ".gz" else self.path.open("rb")

    def _find_encoding(self) -> str:
        # Plain ASCII tells nothing, so the sample is the first stretch that holds anything else.
        sample, allowance = b"", Allowance(File(self.path.name, self.path))
        try:
            with self._open() as file:
                for chunk in iter(partial(file.read, SAMPLE_BYTES), b""):
                    allowance.spend(len(chunk), members=0)
                    if not sample and (not chunk.isascii() or b"\0" in chunk):
                        sample = chunk.rstrip(HIGH_BYTES) if len(chunk) == SAMPLE_BYTES else chunk
        except DAMAGED:
            raise Refusal(f"{self.path.name} is damaged, or is not a gzip file.") from None
        matches = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=math.inf)
        # Valid UTF-8 is no accident, however odd its no-break spaces look to the library.
        match = next(
            (m for m in matches if m.encoding == "utf_8" and b"\0" not in sample), matches.best()
        )
        if match is None:
            raise Refusal(f"{self.path.name} is not text in UTF-8, UTF-16 or Windows-1252.")
        return "utf-8-sig" if match.encoding == "utf_8" else match.encoding
