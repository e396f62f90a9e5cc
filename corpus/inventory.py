"""A dataset's revision, and the one source of its counts."""

import math
import uuid
from collections import Counter, defaultdict
from collections.abc import Collection

from django.db.models import Count, OuterRef, QuerySet, Subquery
from pydantic import BaseModel

from accounts.models import Dataset, User
from corpus.attribute_text import decode_attributes, number_in
from corpus.embargoes import withheld_splits
from corpus.models import BEST_FIRST, Exam, Image, Inventory, Report, Split

ADULT_AGE = 18
VALUES_LISTED = 40


class Counts(BaseModel):
    patients: int = 0
    exams: int = 0
    reports: int = 0  # exams that have a current one
    images: int = 0


class AttributeSummary(BaseModel):
    """It spans every split, so it is not for a blinded reader."""

    name: str
    exams: int
    values: int  # how many different ones
    commonest: dict[str, int] = {}  # exams by value
    is_numeric: bool = False


class StoredCounts(BaseModel):
    """For pages, which cannot count millions of rows."""

    by_split: dict[str, Counts]
    reports_by_splitter: dict[int, int]
    attributes: list[AttributeSummary] = []


def inventory_of(dataset: Dataset) -> Inventory:
    return Inventory.objects.get_or_create(dataset=dataset)[0]


def begin_change(dataset: Dataset) -> None:
    """Call it first in a transaction. Changes then take turns, and caches see each of them."""
    Inventory.objects.filter(pk=inventory_of(dataset).pk).update(revision=uuid.uuid4())


def recount(dataset: Dataset) -> StoredCounts:
    patients = dict(dataset.patients.values_list("split").annotate(Count("pk")))
    exams = dict(dataset.exams.values_list("patient__split").annotate(Count("pk")))
    images = dict(images_of(dataset).values_list("exam__patient__split").annotate(Count("pk")))
    reports, by_splitter = Counter[str](), Counter[int]()
    grouped = current_reports(dataset).values_list("exam__patient__split", "splitter_version")
    for split, splitter, count in grouped.annotate(Count("pk")):
        reports[split] += count
        by_splitter[splitter] += count
    by_split = {
        split: Counts(
            patients=patients.get(split, 0),
            exams=exams.get(split, 0),
            reports=reports[split],
            images=images.get(split, 0),
        )
        for split in Split.values
    }
    counts = StoredCounts(
        by_split=by_split, reports_by_splitter=by_splitter, attributes=_count_attributes(dataset)
    )
    Inventory.objects.filter(pk=inventory_of(dataset).pk).update(counts=counts.model_dump())
    return counts


def _count_attributes(dataset: Dataset) -> list[AttributeSummary]:
    values = defaultdict[str, Counter[str]](Counter)
    spellings: dict[tuple[str, str], str] = {}
    alike = dataset.exams.exclude(attributes="").values_list("attributes").annotate(Count("pk"))
    for text, count in alike.iterator(10_000):
        for name, value in decode_attributes(text).items():
            values[name][spellings.setdefault((name, value.casefold()), value)] += count
    return [
        AttributeSummary(
            name=name,
            exams=counts.total(),
            values=len(counts),
            commonest=dict(counts.most_common(VALUES_LISTED)),
            is_numeric=all(math.isfinite(number_in(value)) for value in counts),
        )
        for name, counts in sorted(values.items())
    ]


def stored_counts(dataset: Dataset) -> StoredCounts:
    counts = inventory_of(dataset).counts
    if "by_split" in counts:
        return StoredCounts.model_validate(counts)
    return recount(dataset)  # The dataset is new, or was last counted by 0.1.0.


def counts_of(dataset: Dataset, withheld: Collection[str] = ()) -> Counts:
    shown = [
        each for split, each in stored_counts(dataset).by_split.items() if split not in withheld
    ]
    return Counts(
        patients=sum(each.patients for each in shown),
        exams=sum(each.exams for each in shown),
        reports=sum(each.reports for each in shown),
        images=sum(each.images for each in shown),
    )


def visible_counts(user: User, dataset: Dataset) -> Counts:
    return counts_of(dataset, withheld_splits(user, dataset))


def images_of(dataset: Dataset) -> QuerySet[Image]:
    return Image.objects.filter(added_by__dataset=dataset)


def current_reports(dataset: Dataset) -> QuerySet[Report]:
    return Report.objects.filter(added_by__dataset=dataset, is_current=True)


def adults_with_pa(exams: QuerySet[Exam]) -> QuerySet[Exam]:
    """TextRay's cohort. An exam whose age or projection is unknown is outside it."""
    frontals = Image.objects.filter(exam=OuterRef("pk"), view=Image.View.FRONTAL)
    best = Subquery(frontals.order_by(*BEST_FIRST).values("projection")[:1])
    return exams.alias(best=best).filter(age__gte=ADULT_AGE, best="PA")
