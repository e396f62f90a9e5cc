"""The ways to part a validation's exams: by age, sex, view, attribute and month."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from accounts.models import Dataset
from corpus.attributes import UNKNOWN, AttributeColumn, attribute_columns, attribute_summaries
from corpus.exam_facts import NO_AGE, ExamFacts, views_of

AGES = {"under 18": 0, "18 to 39": 18, "40 to 64": 40, "65 to 79": 65, "80 and over": 80}
SEXES = ["unknown", "female", "male", "other"]  # in the order of `corpus.exam_facts.SEXES`
VIEWS = ["unknown", "PA", "AP"]  # and of its `PROJECTIONS`
STATED_VIEW = "view_position"  # the attribute in which a table gives the view
MOST_ATTRIBUTES = 20
USUAL_ATTRIBUTES, USUAL_VALUES = 8, 200
MOST_VALUES = 20
MOST_MONTHS = 240
# A value that fewer patients have is not named, since it could stand for one of them.
LEAST_PATIENTS = 5


@dataclass(frozen=True)
class Grouping:
    name: str
    groups: list[str]
    codes: NDArray[np.int16]  # for each exam, its group's place, or negative if it has none


def usual_attributes(dataset: Dataset) -> list[str]:
    """Those that look like categories, such as site and scanner, with the fewest values first."""
    summaries = sorted(attribute_summaries(dataset), key=lambda summary: summary.values)
    return [each.name for each in summaries if each.values <= USUAL_VALUES][:USUAL_ATTRIBUTES]


def groupings_of(dataset: Dataset, facts: ExamFacts, attributes: Sequence[str]) -> list[Grouping]:
    """Those that put the exams into more than one group."""
    ages = np.digitize(facts.ages, list(AGES.values()))
    views = views_of(facts.ids).projections
    columns = attribute_columns(dataset, attributes, facts.ids)
    groupings = [
        _unknown_last("Age", ["unknown", *AGES], np.where(facts.ages == NO_AGE, 0, ages)),
        _unknown_last("Sex", SEXES, facts.sexes),
    ]
    # The few exams that have images would pass for all PA or AP exams, and contradict the table.
    stated = columns.get(STATED_VIEW)
    if stated is None or np.count_nonzero(stated.codes != UNKNOWN) <= np.count_nonzero(views):
        groupings.append(_unknown_last("View", VIEWS, views))
    for name, column in columns.items():
        groupings.append(_by_attribute(name, column, facts))
    return [each for each in groupings if each.codes.min() < each.codes.max()]


def months_of(facts: ExamFacts) -> Grouping:
    """Or years, if the months are too many: anonymised dates are often spread over a century."""
    dated = ~np.isnat(facts.dates)
    months, places = np.unique(facts.dates[dated].astype("datetime64[M]"), return_inverse=True)
    if len(months) > MOST_MONTHS:
        months, places = np.unique(facts.dates[dated].astype("datetime64[Y]"), return_inverse=True)
    codes = np.full(len(facts), -1, np.int16)
    codes[dated] = places
    return Grouping("Month", [str(month) for month in months], codes)


def _unknown_last(name: str, groups: list[str], codes: NDArray[np.integer]) -> Grouping:
    """From codes in which 0 is unknown."""
    return Grouping(name, [*groups[1:], groups[0]], (codes.astype(np.int16) - 1) % len(groups))


def _by_attribute(name: str, column: AttributeColumn, facts: ExamFacts) -> Grouping:
    if len(column.values) > MOST_VALUES and (numbers := _numbers_in(column.values)) is not None:
        column = _in_quarters(column.codes, numbers)
    known = column.codes != UNKNOWN
    count = len(column.values)
    pairs = np.unique(facts.patients[known] * count + column.codes[known])
    patients = np.bincount(pairs % max(count, 1), minlength=count)
    commonest = np.argsort(-patients, kind="stable")[:MOST_VALUES]
    named = np.sort(commonest[patients[commonest] >= LEAST_PATIENTS])
    places = np.full(count + 1, len(named) + 1)
    places[named] = np.arange(1, len(named) + 1)
    places[UNKNOWN] = 0
    groups = ["unknown", *(column.values[place] for place in named), "rarer values"]
    return _unknown_last(name, groups, places[column.codes])


def _numbers_in(values: list[str]) -> NDArray[np.float64] | None:
    try:
        numbers = np.array([value.replace(",", ".") for value in values], float)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _in_quarters(codes: NDArray[np.int32], numbers: NDArray[np.float64]) -> AttributeColumn:
    quartiles = np.percentile(numbers[codes[codes != UNKNOWN]], [25, 50, 75])
    edges = sorted({float(f"{edge:.4g}") for edge in quartiles})
    between = [f"{low:g} to under {high:g}" for low, high in itertools.pairwise(edges)]
    places = np.append(np.digitize(numbers, edges), UNKNOWN).astype(np.int32)
    return AttributeColumn(
        [f"under {edges[0]:g}", *between, f"{edges[-1]:g} and over"], places[codes]
    )
