"""Reading the attributes that imports brought, such as site, scanner or ward, for many exams."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from accounts.models import Dataset
from common.bulk import Among
from corpus.attribute_text import decode_attributes
from corpus.exam_facts import in_batches
from corpus.inventory import AttributeSummary, stored_counts
from corpus.links import Ids
from corpus.models import Exam

UNKNOWN = -1


class AttributeColumn(NamedTuple):
    """One attribute of some exams."""

    values: list[str]  # those that occur, sorted; ones that differ only in letter case are one
    codes: NDArray[np.int32]  # for each exam, its value's place in `values`, or UNKNOWN

    def texts(self) -> NDArray[np.object_]:
        """Each exam's value, or "" if it has none."""
        return np.array([*self.values, ""], object)[self.codes]


def spoken(name: str) -> str:
    """An attribute's name as pages show it."""
    return name.replace("_", " ").capitalize()


def attribute_summaries(dataset: Dataset) -> list[AttributeSummary]:
    return stored_counts(dataset).attributes


def attribute_names(dataset: Dataset) -> list[str]:
    return [summary.name for summary in attribute_summaries(dataset)]


def attribute_values(dataset: Dataset, name: str, exam_ids: Ids) -> AttributeColumn:
    return attribute_columns(dataset, [name], exam_ids)[name]


def attribute_columns(
    dataset: Dataset, names: Sequence[str], exam_ids: Ids
) -> dict[str, AttributeColumn]:
    """In the order of `exam_ids`. Several attributes take hardly longer than one."""
    places: dict[str, dict[str, int]] = {name: {} for name in names}  # by value, as they are met
    spellings: dict[tuple[str, str], str] = {}

    def code_of(name: str, value: str) -> int:
        spelling = spellings.setdefault((name, value.casefold()), value)
        return places[name].setdefault(spelling, len(places[name]))

    @functools.lru_cache(100_000)
    def codes_in(text: str) -> list[int]:
        pairs = decode_attributes(text)
        return [code_of(name, pairs[name]) if name in pairs else UNKNOWN for name in places]

    ids, rows = np.unique(exam_ids, return_inverse=True)
    codes = np.full((len(ids), len(places)), UNKNOWN, np.int32)
    if not places.keys().isdisjoint(attribute_names(dataset)):
        for batch in in_batches(ids):
            exams = Exam.objects.filter(Among("pk", batch)).exclude(attributes="")
            if found := dict(exams.values_list("pk", "attributes")):
                codes[np.searchsorted(ids, list(found))] = list(map(codes_in, found.values()))
    return {
        name: _sorted(met, codes[rows, column]) for column, (name, met) in enumerate(places.items())
    }


def _sorted(places: dict[str, int], codes: NDArray[np.int32]) -> AttributeColumn:
    values = sorted(places)
    new_codes = np.full(len(values) + 1, UNKNOWN, np.int32)  # UNKNOWN picks the last
    new_codes[[places[value] for value in values]] = np.arange(len(values))
    return AttributeColumn(values, new_codes[codes])
