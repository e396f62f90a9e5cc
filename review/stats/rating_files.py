"""Tables of confidence ratings: Readroom's own columns, which are MRMCaov's too, or iMRMC's."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from common.refusal import Refusal
from corpus.formats.grids import Grid, Line, Sheet
from corpus.formats.tables import Table
from corpus.formats.text import Text, suffix_of
from ml.roc import Floats, Truth
from review.stats.grade_files import (
    MAX_READERS,
    NOTHING,
    Names,
    checked_rows,
    nan_array,
    put_once,
    read_answer,
)

SPELLINGS = {
    "reader": ["reader id"],
    "treatment": ["treatment id", "modality", "modality id"],
    "case": ["case id"],
    "truth": ["truth id"],
    "rating": ["rating id", "score"],
}
IMRMC_COLUMNS = ["reader", "case", "treatment", "rating"]
IMRMC_TRUTH_READERS = ("truth", "-1")
IMRMC_MOST_HEADING_LINES = 1000


class Ratings(NamedTuple):
    values: Floats  # treatments x readers x cases, with NaN where there is none
    truth: Truth
    treatments: list[str]  # in the order of their names
    readers: list[str]


def read_ratings(path: Path, encoding: str = "") -> Ratings:
    table = Table(
        path, SPELLINGS, IMRMC_COLUMNS, encoding=encoding, sheet=_imrmc_sheet(path, encoding)
    )
    has_truth_column = "truth" in table.columns
    treatments, readers, cases = Names(), Names(), Names()
    ratings: dict[tuple[int, int, int], float] = {}
    truths: dict[int, float] = {}
    for where, cells in checked_rows(table, ["reader", "treatment", "case"]):
        case = cases.number(cells["case"])
        # iMRMC gives each case's truth as the score of a reader who is not one.
        is_truth_row = not has_truth_column and cells["reader"].casefold() in IMRMC_TRUTH_READERS
        if has_truth_column or is_truth_row:
            truth = read_answer(where, cells["rating" if is_truth_row else "truth"])
            if math.isnan(truth) or truths.setdefault(case, truth) != truth:
                raise Refusal(f"{where}: each case needs one truth, 1 or 0, in all its rows.")
        if not is_truth_row:
            place = treatments.number(cells["treatment"]), readers.number(cells["reader"]), case
            put_once(ratings, place, _read_rating(where, cells["rating"]), where)

    if not truths:
        raise Refusal(f"{path.name} has no column named truth, and no rows of a reader “truth”.")
    if not ratings:
        raise Refusal(f"{path.name} has truths and no ratings.")
    if lacking := len(cases.written) - len(truths):
        raise Refusal(f"{lacking} of the cases in {path.name} have no row that gives their truth.")
    if len(readers.written) * len(treatments.written) > 2 * MAX_READERS:
        raise Refusal(f"Readers times treatments is over {2 * MAX_READERS}, the limit.")
    values = nan_array(len(treatments.written), len(readers.written), len(cases.written))
    values[tuple(np.array(list(ratings)).T)] = list(ratings.values())
    order = [number for _, number in sorted(treatments.numbers.items())]
    return Ratings(
        values=values[order],
        truth=np.array([truths[case] == 1 for case in range(len(truths))]),
        treatments=[treatments.written[number] for number in order],
        readers=readers.written,
    )


def _imrmc_sheet(path: Path, encoding: str) -> Sheet | None:
    """The file of iMRMC's application: a description, "BEGIN DATA:", and rows with no header."""
    if suffix_of(path) not in (".imrmc", ".csv", ".txt"):
        return None
    text = Text(path, encoding)
    heading = enumerate(itertools.islice(text, IMRMC_MOST_HEADING_LINES), 1)
    start = next((number for number, line in heading if line.upper().startswith("BEGIN DATA")), 0)
    if not start:
        return None

    def lines() -> Iterator[Line]:
        for number, line in enumerate(text, 1):
            if number > start:
                yield Line(number, line.strip().split(","))

    return Sheet(path.name, [Grid(IMRMC_COLUMNS, lines)])


def _read_rating(where: str, cell: str) -> float:
    try:
        return math.nan if cell.casefold() in NOTHING else float(cell.replace(",", "."))
    except ValueError:
        raise Refusal(f"{where}: the rating {cell[:40]!r} is not a number.") from None
