"""Grades that were collected elsewhere, as tables."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from common.refusal import Refusal
from corpus.formats.tables import Table
from review.stats.agreement import FindingAgreement, describe_finding

YES = {"1", "yes", "y", "true", "present", "positive"}
NO = {"0", "no", "n", "false", "absent", "negative"}
NOTHING = {"", "na", "n/a", "#n/a", "nan", "null", "cannot assess"}
MAX_TABLE_BYTES = 20 * 2**20  # for an upload
MAX_READERS = 200
MAX_CELLS = 20_000_000

Place = TypeVar("Place")


class Names:
    """Numbers the names in one column."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.written: list[str] = []

    def number(self, name: str) -> int:
        key = name_key(name)
        if key not in self.numbers:
            self.numbers[key] = len(self.written)
            self.written.append(name)
        return self.numbers[key]


def name_key(name: str) -> str:
    """Letter case, the kind of space and how an accent is stored do not make another name."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def read_answer(where: str, cell: str) -> float:
    word = re.sub(r"(?<=^[01])([.,]0+)?(e\+0+)?$", "", cell.casefold())
    if word not in YES | NO | NOTHING:
        raise Refusal(f"{where}: {cell[:40]!r} is not 1, 0 or empty.")
    return math.nan if word in NOTHING else float(word in YES)


def complete_rows(
    path: Path, naming: Sequence[str], values: Sequence[str], encoding: str = ""
) -> Iterator[tuple[str, dict[str, str]]]:
    fields = [*naming, *values]
    spellings = {field: [f"{field} id"] for field in fields}
    return checked_rows(Table(path, spellings, required=fields, encoding=encoding), naming)


def checked_rows(table: Table, naming: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row with its place. A bad one ends it: no statistic may rest on part of a file."""
    empty = True
    for row in table:
        missing = [field for field in naming if not row.cells[field]]
        if row.problem:
            raise Refusal(f"{table.where(row)}: {row.problem}.")
        if missing:
            raise Refusal(f"{table.where(row)}: the {missing[0]} is empty.")
        empty = False
        yield table.where(row), row.cells
    if empty:
        raise Refusal(f"{table.name} has a header and no rows.")


def agreement_of_file(
    path: Path, model: str = "", report: str = "", encoding: str = ""
) -> list[FindingAgreement]:
    """In the order of the findings' names."""
    if model and name_key(model) == name_key(report):
        raise Refusal(f"{model!r} cannot be both the model and the report.")
    cases, people, findings = Names(), Names(), Names()
    answers: dict[int, dict[tuple[int, int], float]] = {}
    for where, cells in complete_rows(path, ["case", "reader", "finding"], ["answer"], encoding):
        own = answers.setdefault(findings.number(cells["finding"]), {})
        place = cases.number(cells["case"]), people.number(cells["reader"])
        put_once(own, place, read_answer(where, cells["answer"]), where)
    for name in filter(None, (model, report)):
        if name_key(name) not in people.numbers:
            raise Refusal(
                f"{path.name} has no reader {name!r}. It has: {', '.join(people.written[:20])}."
            )
    special = [people.numbers.get(name_key(name)) for name in (model, report)]
    if not 2 <= len(set(people.numbers.values()) - set(special)) <= MAX_READERS:
        raise Refusal(
            f"Agreement needs from 2 to {MAX_READERS} readers, beside the model and the report."
        )

    results = []
    for finding, own in answers.items():
        rows, columns = np.array(list(own)).T
        distinct, rows = np.unique(rows, return_inverse=True)
        matrix = nan_array(len(distinct), len(people.written))
        matrix[rows, columns] = list(own.values())
        readers = sorted(set(columns.tolist()) - set(special), key=people.written.__getitem__)
        model_answers, report_answers = (None if n is None else matrix[:, n] for n in special)
        names = [people.written[reader] for reader in readers]
        results.append(
            describe_finding(
                findings.written[finding], names, matrix[:, readers], model_answers, report_answers
            )
        )
    return sorted(results, key=lambda result: result.finding)


def nan_array(*shape: int) -> np.ndarray:
    if math.prod(shape) > MAX_CELLS:
        raise Refusal(f"Cases times readers is over {MAX_CELLS:,}, the limit.")
    return np.full(shape, np.nan)


def put_once(values: dict[Place, float], place: Place, value: float, where: str) -> None:
    earlier = values.setdefault(place, value)
    if earlier != value and not (math.isnan(earlier) and math.isnan(value)):
        raise Refusal(f"{where}: an earlier row gives this reader another answer on the same case.")
