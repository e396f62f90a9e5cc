"""A quick pass over a workbook's XML, which refuses one that would fill openpyxl's memory."""

import contextlib
import re
import zipfile
from pathlib import Path
from xml.parsers import expat

from common.refusal import Refusal
from corpus.formats import limits
from corpus.formats.archives import Allowance, spend_on_zip
from corpus.formats.records import File

# openpyxl does not open these when it only reads cells.
UNREAD_PART = re.compile(r"xl/(?:calcChain\.xml|comments|(?:media|pivotCache|externalLinks)/)")
# openpyxl lets go of a row or a shared string at its end. It keeps all else until a part ends.
RELEASED_ELEMENTS = ("row", "si")


class Survey:
    def __init__(self, path: Path) -> None:
        self.has_formulas = False
        # Programs that cannot calculate ask for this, and give each formula the value 0.
        self.is_uncalculated = False
        self._name = path.name
        self._spare_elements = limits.HARMLESS_ELEMENTS
        self._held_elements = 0
        self._sheets = 0
        with zipfile.ZipFile(path) as packed:
            spend_on_zip(packed, Allowance(File(path.name, path)))
            parts = [part for part in packed.infolist() if not UNREAD_PART.match(part.filename)]
            self._check_sizes(parts)
            for part in parts:
                self._read(packed, part)

    def _check_sizes(self, parts: list[zipfile.ZipInfo]) -> None:
        # Part by part, so that a large picture does not pay for a swollen sheet.
        ratio = limits.MAX_WORKBOOK_PACKING_RATIO
        excess = sum(max(0, part.file_size - ratio * part.compress_size) for part in parts)
        if excess > limits.HARMLESS_WORKBOOK_BYTES:
            raise self._refusal(f"unpacks to over {ratio} times its size")

    def _read(self, packed: zipfile.ZipFile, part: zipfile.ZipInfo) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._count
        parser.EntityDeclHandler = self._refuse_entities
        earlier_spare = self._spare_elements
        self._spare_elements += part.compress_size * limits.MAX_ELEMENTS_FOR_A_BYTE
        self._held_elements = 0
        # Some parts are not XML. If one should have been, openpyxl will say so.
        with packed.open(part) as file, contextlib.suppress(expat.ExpatError):
            while chunk := file.read(2**20):
                parser.Parse(chunk)
        self._spare_elements = min(self._spare_elements, earlier_spare)

    def _count(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        self._spare_elements -= 1
        self._held_elements += 1
        if name in RELEASED_ELEMENTS:
            self._held_elements = 0
        elif name == "f":
            self.has_formulas = True
        elif name == "calcPr":
            self.is_uncalculated = attributes.get("fullCalcOnLoad") in ("1", "true")
        elif name == "sheet":
            self._sheets += 1
            if self._sheets > limits.MAX_SHEETS:
                raise self._refusal(f"has over {limits.MAX_SHEETS} sheets")
        if self._spare_elements < 0:
            most = limits.MAX_ELEMENTS_FOR_A_BYTE
            raise self._refusal(f"unpacks to over {most} XML elements for each byte of its size")
        if self._held_elements > limits.MAX_ELEMENTS_AT_ONCE:
            most = limits.MAX_ELEMENTS_AT_ONCE
            raise self._refusal(f"has over {most:,} XML elements in one row or list of styles")

    def _refuse_entities(self, *declaration: object) -> None:
        raise Refusal(f"{self._name} declares XML entities, which are never expanded.")

    def _refusal(self, excess: str) -> Refusal:
        return Refusal(f"{self._name} {excess}, the limit. Save it as CSV.")
