"""Reading tables of ratings: Readroom's own columns, which are MRMCaov's too, or iMRMC's."""

import csv
import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from common.refusal import Refusal
from corpus.formats.grids import Grid, Line, Sheet
from corpus.formats.tables import Table, squash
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
    "reader": ["reader id", "observer", "rater"],
    "treatment": ["treatment id", "modality", "modality id", "test", "test id"],
    "case": ["case id", "patient", "patient id"],
    "truth": ["truth id", "reference"],
    "rating": ["rating id", "score"],
    "answer": ["binary rating"],
    "seconds": ["time", "reading time"],
}
TRUTH_WORDS = {
    **dict.fromkeys(["diseased", "disease", "abnormal"], "1"),
    **dict.fromkeys(["nondiseased", "nodisease", "normal", "healthy"], "0"),
}
AS_PYTHON_WRITES = str.maketrans(",\N{MINUS SIGN}", ".-")
ONLY_TREATMENT = "read"
IMRMC_COLUMNS = ["reader", "case", "treatment", "rating"]
IMRMC_TRUTH_READERS = ("truth", "-1")
IMRMC_MOST_HEADING_LINES = 1000


class RatingTable(NamedTuple):
    """Each array is treatments x readers x cases, with NaN where there is no value."""

    ratings: Floats
    truth: Truth
    treatments: list[str]  # in the order of their names
    readers: list[str]
    cases: list[str]
    answers: Floats | None = None  # 1 for present, 0 for absent
    seconds: Floats | None = None


def read_rating_table(
    path: Path, encoding: str = "", also: str = "", has_model: bool = False
) -> RatingTable:
    """`also` is "answer" or "seconds", to read that column too if there is one.

    A model is set against readers under one treatment, so such a table need not name any.
    """
    sheet = _imrmc_sheet(path, encoding) or _sheet_from_r(path, encoding)
    naming = ["reader", "case"] if has_model else ["reader", "case", "treatment"]
    table = Table(path, SPELLINGS, [*naming, "rating"], encoding=encoding, sheet=sheet)
    if "treatment" in table.columns:
        naming = ["reader", "treatment", "case"]
    has_truth_column = "truth" in table.columns
    treatments, readers, cases = Names(), Names(), Names()
    values: dict[str, dict[tuple[int, int, int], float]] = {
        field: {} for field in ("rating", also) if field in table.columns
    }
    truths: dict[int, float] = {}
    for where, cells in checked_rows(table, naming):
        case = cases.number(cells["case"])
        # iMRMC gives each case's truth as the score of a reader who is not one.
        is_truth_row = not has_truth_column and cells["reader"].casefold() in IMRMC_TRUTH_READERS
        if has_truth_column or is_truth_row:
            truth = _read_truth(where, cells["rating" if is_truth_row else "truth"])
            if math.isnan(truth) or truths.setdefault(case, truth) != truth:
                raise Refusal(f"{where}: each case needs one truth, 1 or 0, in all its rows.")
        if not is_truth_row:
            treatment = treatments.number(cells["treatment"] or ONLY_TREATMENT)
            place = treatment, readers.number(cells["reader"]), case
            for field, own in values.items():
                put_once(own, place, _read_value(where, field, cells[field]), where)

    if not truths:
        raise Refusal(f"{path.name} has no column named truth, and no rows of a reader “truth”.")
    if not values["rating"]:
        raise Refusal(f"{path.name} has truths and no ratings.")
    if lacking := len(cases.written) - len(truths):
        raise Refusal(f"{lacking} of the cases in {path.name} have no row that gives their truth.")
    if len(readers.written) * len(treatments.written) > 2 * MAX_READERS:
        raise Refusal(f"Readers times treatments is over {2 * MAX_READERS}, the limit.")
    order = [number for _, number in sorted(treatments.numbers.items())]
    arrays = {}
    for field, own in values.items():
        array = nan_array(len(treatments.written), len(readers.written), len(cases.written))
        array[tuple(np.array(list(own)).T)] = list(own.values())
        arrays[field] = array[order]
    return RatingTable(
        ratings=arrays["rating"],
        truth=np.array([truths[case] == 1 for case in range(len(truths))]),
        treatments=[treatments.written[number] for number in order],
        readers=readers.written,
        cases=cases.written,
        answers=arrays.get("answer"),
        seconds=arrays.get("seconds"),
    )


def _imrmc_sheet(path: Path, encoding: str) -> Sheet | None:
    """The file of iMRMC's application: a description, "BEGIN DATA:", and rows with no header."""
    if suffix_of(path) not in (".imrmc", ".csv", ".txt"):
        return None
    text = Text(path, encoding)
    heading = enumerate(itertools.islice(text, IMRMC_MOST_HEADING_LINES), 1)
    start = next((n for n, line in heading if squash(line[:100]).startswith("begindata")), 0)
    if not start:
        return None

    def lines() -> Iterator[Line]:
        for number, line in enumerate(text, 1):
            if number > start:
                # To iMRMC, "reader 1" and "reader1" are the same reader.
                cells = "".join(line.split()).replace('"', "").split(",")
                yield Line(number, cells)

    return Sheet(path.name, [Grid(IMRMC_COLUMNS, lines)])


def _sheet_from_r(path: Path, encoding: str) -> Sheet | None:
    """As `write.table` saves a data frame: spaces between cells, or row names under no heading."""
    if suffix_of(path) not in (".csv", ".tsv", ".txt", ".dat"):
        return None
    text = Text(path, encoding)
    opening = list(itertools.islice(text, 2))
    if len(opening) < 2:
        return None
    has_other_marks = any(mark in opening[0] for mark in ",;\t|")
    for delimiter in "\t,;" if has_other_marks else " ":
        header, first = (_cells(line, delimiter) for line in opening)
        named = {squash(name) for name in header}
        if not all(
            named & {squash(name) for name in (field, *SPELLINGS[field])} for field in IMRMC_COLUMNS
        ):
            continue
        # R quotes row names. Without that sign, a spare cell could be half of a decimal number.
        has_row_names = len(first) == len(header) + 1 and bool(first[-1])
        has_row_names &= delimiter in " \t" or opening[1].startswith('"')
        if has_row_names or delimiter == " ":
            break
    else:
        return None

    def lines() -> Iterator[Line]:
        for number, line in enumerate(itertools.islice(text, 1, None), 2):
            yield Line(number, _cells(line, delimiter)[has_row_names:])

    return Sheet(path.name, [Grid(header, lines)])


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.strip(" \r\n")], delimiter=delimiter, skipinitialspace=True))


def _read_truth(where: str, cell: str) -> float:
    if cell in ("0", "1"):
        return float(cell)
    return read_answer(where, TRUTH_WORDS.get(squash(cell), cell))


def _read_value(where: str, field: str, cell: str) -> float:
    if field == "answer":
        return read_answer(where, cell)
    word = cell.casefold()
    if word in ("true", "false"):  # R's yes-or-no ratings
        return float(word == "true")
    try:
        return math.nan if word in NOTHING else float(word.translate(AS_PYTHON_WRITES))
    except ValueError:
        raise Refusal(f"{where}: the {field} {cell[:40]!r} is not a number.") from None
