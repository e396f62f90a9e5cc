"""Ids, ages, sexes and dates as tables spell them. What cannot be read raises ValueError."""

import contextlib
import datetime
import re
from collections.abc import Iterable

from dateutil import parser

from common.refusal import Refusal
from corpus.formats.records import TEST, TRAIN, VALIDATION

BLANKS = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown"}
# What a spreadsheet shows in place of a value. Excel makes "#NAME?" of "- clear lungs".
FORMULA_ERRORS = {"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"}
SEXES = {
    "m": "M",
    "male": "M",
    "man": "M",
    "f": "F",
    "female": "F",
    "woman": "F",
    "w": "F",
    "o": "O",
    "other": "O",
    "x": "O",
    "u": "",
}
# As in "45", "045Y", "2y 3m", "90+" and ">89".
AGE = re.compile(
    r"(?P<bound>[<>]=?|[≤≥]|over|above|under)? ?(?P<number>\d{1,3}(?:[.,]\d+)?) ?\+? ?"
    r"(?P<unit>[ymwd]?)[a-z./+ -]*(?:(?<=[a-z ])\d{1,2} ?[mwd][a-z]*)?",
    re.IGNORECASE,
)
UNITS_A_YEAR = {"": 1, "y": 1, "m": 12, "w": 52, "d": 365}
OLDEST_AGE = 125
# Excel counts days, and five digits cover 1927 to 2173.
SERIAL_DATE = re.compile(r"[1-9]\d{4}(?:[.,]\d+)?")
SERIAL_DAY_ZERO = datetime.datetime(1899, 12, 30)
DAY_AND_MONTH = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-]\d{2,4}\b")
SPLITS = {
    "train": TRAIN,
    "training": TRAIN,
    "validation": VALIDATION,
    "validate": VALIDATION,
    "valid": VALIDATION,
    "val": VALIDATION,
    "dev": VALIDATION,
    "test": TEST,
    "testing": TEST,
}
UID = re.compile(r"\d+(\.\d+){2,}")
ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+E\+?|E\+)\d+", re.IGNORECASE)
WORKBOOK_DATE = re.compile(r"\d{4}-\d\d-\d\dT00:00:00")
# Guarded against a spreadsheet in either of two ways, or written as a float.
DRESSED_ID = re.compile(r'="(.*)"|\'([=+@-].*)|(\d+)\.0')


def read_id(cell: str) -> str:
    if ROUNDED_NUMBER.fullmatch(cell):
        raise ValueError("a spreadsheet has rounded an id, as in 1.2E+11; export ids as text")
    if cell in FORMULA_ERRORS or cell.startswith("####"):
        raise ValueError(f"an id is the spreadsheet error {cell[:10]}")
    if WORKBOOK_DATE.fullmatch(cell):
        raise ValueError("a spreadsheet has turned an id into a date; export ids as text")
    if dressed := DRESSED_ID.fullmatch(cell):
        return dressed[dressed.lastindex or 0]
    # Taken as an id, "unknown" would make one patient of many.
    return "" if cell.lower() in BLANKS else cell


def read_uid(cell: str) -> str:
    return cell if len(cell) <= 64 and UID.fullmatch(cell) else ""


def read_split(cell: str) -> str:
    if cell.lower() in BLANKS:
        return ""
    if cell.lower() not in SPLITS:
        raise ValueError(f"the split {cell[:40]!r} is not train, validation or test")
    return SPLITS[cell.lower()]


def age_on(date: datetime.date | None, born: datetime.date | None) -> int | None:
    if not (date and born):
        return None
    years = date.year - born.year - ((date.month, date.day) < (born.month, born.day))
    return years if 0 <= years <= OLDEST_AGE else None


def compact_date(text: str) -> datetime.date | None:
    """DICOM's and HL7's YYYYMMDD, or None."""
    with contextlib.suppress(ValueError):
        return datetime.date.fromisoformat(text[:8])
    return None


def read_age(cell: str) -> int | None:
    if cell.lower() in BLANKS:
        return None
    if match := AGE.fullmatch(cell):
        number = float(match["number"].replace(",", "."))
        bound = (match["bound"] or "").lower()
        if bound in (">", "over", "above"):
            number += 1
        elif bound in ("<", "under"):
            number = max(0, number - 1)
        years = int(number / UNITS_A_YEAR[match["unit"].lower()])
        if years <= OLDEST_AGE:
            return years
    raise ValueError(f"the age {cell[:40]!r} is not a number of years from 0 to {OLDEST_AGE}")


def read_sex(cell: str) -> str:
    if cell.lower() in BLANKS:
        return ""
    if cell.lower() not in SEXES:
        raise ValueError(f"the sex {cell[:40]!r} is not F, M, O or empty")
    return SEXES[cell.lower()]


def read_date(cell: str, order: str) -> datetime.date | None:
    moment = read_moment(cell, order)
    return moment.date() if moment else None


def read_moment(cell: str, order: str) -> datetime.datetime | None:
    if cell.lower() in BLANKS:
        return None
    with contextlib.suppress(ValueError):  # Fifty times quicker than dateutil.
        return datetime.datetime.fromisoformat(cell.removesuffix(".0"))
    if SERIAL_DATE.fullmatch(cell):
        return SERIAL_DAY_ZERO + datetime.timedelta(days=float(cell.replace(",", ".")))
    day_first = order == "dmy" and bool(DAY_AND_MONTH.match(cell))
    try:
        # dateutil fills a missing part from `default`, so two defaults expose a partial date.
        first, second = (
            parser.parse(cell[:40], default=default, dayfirst=day_first, ignoretz=True)
            for default in (datetime.datetime(2000, 1, 1), datetime.datetime(2001, 3, 3))
        )
        if first == second:
            return first
    except (ValueError, OverflowError):
        pass
    raise ValueError(f"the date {cell[:40]!r} cannot be read; write it as 2024-12-31")


def date_order_of(cells: Iterable[tuple[str, str]]) -> str:
    """The order, "dmy" or "mdy", that a column's (place, cell) pairs show. Never a guess."""
    orders, doubtful = set(), None
    for place, cell in cells:
        if match := DAY_AND_MONTH.match(cell):
            first, second = int(match[1]), int(match[2])
            if max(first, second) > 12:
                orders.add("dmy" if first > 12 else "mdy")
            elif first != second:
                doubtful = doubtful or (place, cell)
    if doubtful and len(orders) != 1:
        raise Refusal(
            f"{doubtful[0]}: the date {doubtful[1][:40]} could be day first or month first. "
            "Choose the date order (--date-order dmy or mdy)."
        )
    return orders.pop() if len(orders) == 1 else "mdy"
