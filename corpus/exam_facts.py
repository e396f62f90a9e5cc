"""Patient, split, age, sex, date and views of millions of exams, as arrays."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.db.models import Case, CharField, IntegerField, Value, When
from django.db.models.functions import Cast, Coalesce, Replace
from numpy.typing import NDArray

from accounts.models import Dataset
from common.bulk import Among, integer_columns
from corpus.links import SPLITS, Ids
from corpus.models import BEST_FIRST, Exam, Image

EXAMS_AT_ONCE = 50_000
NO_AGE = -1
SEXES = ["", "F", "M", "O"]
PROJECTIONS = ["", "PA", "AP"]


@dataclass
class ExamFacts:
    """A split or a sex is its place in `SPLITS` or `SEXES`."""

    ids: Ids  # ascending
    patients: Ids
    splits: NDArray[np.int8]
    ages: NDArray[np.int16]  # or NO_AGE
    sexes: NDArray[np.int8]
    dates: NDArray[np.datetime64]  # or NaT

    def __len__(self) -> int:
        return len(self.ids)

    def only(self, chosen: NDArray[np.bool_]) -> "ExamFacts":
        return ExamFacts(*(getattr(self, field.name)[chosen] for field in dataclasses.fields(self)))


@dataclass
class ExamViews:
    has_frontal: NDArray[np.bool_]
    projections: NDArray[np.int8]  # of the frontal that models take: its place in `PROJECTIONS`
    has_lateral: NDArray[np.bool_]


def all_exam_ids(dataset: Dataset) -> Ids:
    return np.sort(integer_columns(dataset.exams.values_list("pk"))[0])


def in_batches(ids: Ids, size: int = EXAMS_AT_ONCE) -> Iterator[list[int]]:
    return (ids[start : start + size].tolist() for start in range(0, len(ids), size))


def facts_of(exam_ids: Ids) -> ExamFacts:
    """`exam_ids` ascend. Those of exams that have been deleted are left out."""
    # As the number 20241231: SQLite would take dates apart in Python, a row at a time.
    date = Cast(Replace(Cast("date", CharField()), Value("-"), Value("")), IntegerField())
    columns = (
        "pk",
        "patient_id",
        _place_among("patient__split", SPLITS),
        Coalesce("age", NO_AGE, output_field=IntegerField()),
        _place_among("sex", SEXES),
        Coalesce(date, 0),
    )
    found, count = np.empty((len(columns), len(exam_ids)), np.int64), 0
    for batch in in_batches(exam_ids):
        rows = integer_columns(Exam.objects.filter(Among("pk", batch)).values_list(*columns))
        found[:, count : count + rows.shape[1]] = rows[:, np.argsort(rows[0])]
        count += rows.shape[1]
    ids, patients, splits, ages, sexes, dates = found[:, :count]
    return ExamFacts(
        ids.copy(),
        patients.copy(),
        splits.astype(np.int8),
        ages.astype(np.int16),
        sexes.astype(np.int8),
        _as_dates(dates),
    )


def views_of(exam_ids: Ids) -> ExamViews:
    """`exam_ids` ascend."""
    count = len(exam_ids)
    views = ExamViews(np.zeros(count, bool), np.zeros(count, np.int8), np.zeros(count, bool))
    used = [Image.View.FRONTAL, Image.View.LATERAL]
    columns = ("exam_id", _place_among("view", used), _place_among("projection", PROJECTIONS))
    for batch in in_batches(exam_ids):
        images = Image.objects.filter(Among("exam", batch), view__in=used).order_by(*BEST_FIRST)
        exams, is_lateral, projections = integer_columns(images.values_list(*columns))
        rows = np.searchsorted(exam_ids, exams)
        views.has_lateral[rows[is_lateral == 1]] = True
        with_frontal, best = np.unique(rows[is_lateral == 0], return_index=True)
        views.has_frontal[with_frontal] = True
        views.projections[with_frontal] = projections[is_lateral == 0][best]
    return views


def _place_among(field: str, values: list[str] | list[Image.View]) -> Case:
    return Case(*(When(**{field: value}, then=n) for n, value in enumerate(values)), default=0)


def _as_dates(numbers: Ids) -> NDArray[np.datetime64]:
    months = (numbers // 10_000 - 1970) * 12 + numbers // 100 % 100 - 1
    dates = months.astype("datetime64[M]").astype("datetime64[D]") + (numbers % 100 - 1)
    dates[numbers == 0] = np.datetime64("NaT")
    return dates
