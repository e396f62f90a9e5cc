"""Writing Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from tabulate import tabulate


def plain(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&#])", r"\\\1", " ".join(str(value).split()))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[plain(cell) for cell in row] for row in rows]
    names = [plain(name) for name in header]
    return tabulate(cells, names, "github", stralign=None, disable_numparse=True)
