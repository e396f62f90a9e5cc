"""What a person may say about a table of scores. Whatever they leave open is worked out."""

import math
from collections.abc import Iterable
from enum import StrEnum

from pydantic import BaseModel

from common.refusal import Refusal
from validation.scores.cells import ScoreReader
from validation.scores.findings import JOINER

EVERY_COLUMN = ""  # as a key of `Choices.thresholds`


class Repeats(StrEnum):
    """What an exam gets if its rows disagree."""

    UNSCORED = "unscored"
    HIGHEST = "highest"
    MEAN = "mean"


class Layout(BaseModel):
    """How the table is read. A change to it needs a new preview."""

    id_column: str = ""
    # These two make it a long table, with a row for each exam and finding.
    finding_column: str = ""
    score_column: str = ""
    repeats: Repeats = Repeats.UNSCORED
    encoding: str = ""


class Choices(BaseModel):
    name: str = ""
    version: str = ""
    notes: str = ""
    is_simulated: bool = False
    not_probabilities: bool = False
    layout: Layout = Layout()
    # By column, which in a long table is a name in its column of findings.
    findings: dict[str, list[str]] = {}  # keys or names; none leaves the column out
    thresholds: dict[str, float] = {}


def parse_columns(typed: Iterable[str]) -> dict[str, list[str]]:
    """From "Opacity=consolidation+mass", and from "Age=" for a column to leave out."""
    columns = {}
    for each in typed:
        name, equals, findings = each.rpartition("=")
        if not equals:
            raise Refusal(f"Write a column as NAME=FINDING, not {each[:80]!r}.")
        columns[name.strip()] = [one.strip() for one in findings.split(JOINER) if one.strip()]
    return columns


def parse_thresholds(typed: Iterable[str]) -> dict[str, float]:
    """From "Edema=0.3", and from "0.3" for every column."""
    pairs = (each.rpartition("=") for each in typed)
    return {name.strip(): read_threshold(value) for name, _, value in pairs}


def read_threshold(typed: str) -> float:
    """It may be spelt as a score in a table is."""
    reader = ScoreReader()
    [threshold] = reader.read([typed.strip()]).tolist()
    reader.require_no_doubt("The threshold")
    if not math.isfinite(threshold):
        raise Refusal(f"The threshold {typed[:40]!r} is not a number.")
    return threshold
