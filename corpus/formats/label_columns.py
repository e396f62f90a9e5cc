"""The columns of a table that hold ready labels, in CheXpert's coding: 1, 0, -1 or blank."""

import functools
import unicodedata
from collections import Counter

from common.refusal import Refusal
from corpus.formats.cells import BLANKS
from corpus.formats.grids import UNREADABLE_CELLS
from corpus.formats.records import ABSENT, BLANK, PRESENT, UNCERTAIN, ReadOptions, Rejected
from corpus.formats.tables import Row, Table, squash

NUMBERS: dict[float, str] = {1: PRESENT, 0: ABSENT, -1: UNCERTAIN}
WORDS = dict.fromkeys(BLANKS - {"?", "-"}, BLANK) | {"true": PRESENT, "false": ABSENT}
DOUBTED = "it was not taken as labels: over a tenth of its values are not 1, 0 or -1"
NO_FINDINGS = ("nofinding", "normal", "")
OWN_EXPORT = ["exam_id", "patient_id", "split"]  # where a blank is a masked label
# A column with a few slips is still one of labels, and the rows with the slips are rejected.
LEAST_READABLE_SHARE = 0.9


class LabelColumns:
    def __init__(self, table: Table, options: ReadOptions, has_reports: bool) -> None:
        self._table_name = table.name
        self.doubted: list[str] = []
        blank = options.blank or ("masked" if table.header[:3] == OWN_EXPORT else "absent")
        self._blank = BLANK if blank == "masked" else ABSENT
        if options.label_columns is not None:
            wanted = {squash(name) for name in options.label_columns}
            indices = [i for i, name in enumerate(table.header) if squash(name) in wanted]
        else:
            # Beside reports, a column of ones and zeros is more often a flag than a finding.
            indices = [] if has_reports else self._find(table)
        self.indices = {table.header[index]: index for index in indices}
        if len({squash(name) for name in self.indices}) < len(indices):
            raise Refusal(f"{table.name} has two columns for one finding.")

    @property
    def left_out(self) -> list[Rejected]:
        return [Rejected(f"{self._table_name}, column {name}", DOUBTED) for name in self.doubted]

    def read(self, row: Row) -> dict[str, str]:
        labels = {}
        for name, index in self.indices.items():
            if (label := label_in(row.in_order[index])) is None:
                cell = row.in_order[index]
                cause = UNREADABLE_CELLS.get(cell) or f"is {cell[:20]!r}, not 1, 0, -1 or empty"
                raise ValueError(f"{name} {cause}")
            labels[name] = label or self._blank
        return labels

    def _find(self, table: Table) -> list[int]:
        free = [
            index
            for index, name in enumerate(table.header)
            if index not in table.columns.values() and squash(name) not in NO_FINDINGS
        ]
        counts: dict[int, Counter[str | None]] = {index: Counter() for index in free}
        for row in table if free else ():
            for index, count in counts.items():
                count[label_in(row.in_order[index])] += 1
        found: list[int] = []
        doubted: list[str] = []
        for index, count in counts.items():
            readable = count[PRESENT] + count[ABSENT] + count[UNCERTAIN]
            if readable >= LEAST_READABLE_SHARE * (readable + count[None]):
                found.append(index)
            elif readable >= count[None]:
                doubted.append(table.header[index])
        if not any(counts[i][PRESENT] + counts[i][UNCERTAIN] for i in found):
            return []
        self.doubted = doubted
        return found


@functools.lru_cache(1000)
def label_in(cell: str) -> str | None:
    """PRESENT, ABSENT, UNCERTAIN or BLANK, or None for a cell that is no label."""
    plain = unicodedata.normalize("NFKC", cell).lower().replace("\N{MINUS SIGN}", "-")
    try:
        return WORDS[plain] if plain in WORDS else NUMBERS.get(float(plain.replace(",", ".")))
    except ValueError:
        return None
