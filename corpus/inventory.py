"""A dataset's revision and counts, and what depends on its imports."""

import uuid

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Subquery

from accounts.models import Dataset
from corpus.models import Exam, Image, Import, Inventory, Report, Split

ADULT_AGE = 18


def inventory_of(dataset: Dataset) -> Inventory:
    return Inventory.objects.get_or_create(dataset=dataset)[0]


def begin_change(dataset: Dataset) -> None:
    """Call it first in a transaction. Changes then take turns, and caches see each of them."""
    Inventory.objects.filter(pk=inventory_of(dataset).pk).update(revision=uuid.uuid4())


def recount(dataset: Dataset) -> None:
    by_split = dict(dataset.exams.values_list("patient__split").annotate(Count("pk")))
    counts = {
        "patients": dataset.patients.count(),
        "exams": sum(by_split.values()),
        **Report.objects.filter(added_by__dataset=dataset).aggregate(
            reports=Count("pk", filter=Q(is_current=True)), last_report=Max("pk")
        ),
        "images": images_of(dataset).count(),
        **{split: by_split.get(split, 0) for split in Split.values},
    }
    Inventory.objects.filter(pk=inventory_of(dataset).pk).update(counts=counts)


def images_of(dataset: Dataset) -> QuerySet[Image]:
    return Image.objects.filter(added_by__dataset=dataset)


def rely_on(imports: QuerySet[Import], dependant: str) -> None:
    """From now on they cannot be undone, and their exams stay in their splits."""
    imports.filter(used_by="", undo_job=None).exclude(job=None).update(used_by=dependant[:200])


def adults_with_pa(exams: QuerySet[Exam]) -> QuerySet[Exam]:
    """TextRay's cohort. An exam whose age or projection is unknown is outside it."""
    frontals = Image.objects.filter(exam=OuterRef("pk"), view=Image.View.FRONTAL)
    first = Subquery(frontals.values("projection")[:1])
    return exams.alias(first=first).filter(age__gte=ADULT_AGE, first="PA")


def flag_shared_images(dataset: Dataset, pixel_digests: set[str]) -> None:
    alike = images_of(dataset).filter(pixel_digest__in=pixel_digests)
    others = Image.objects.filter(
        pixel_digest=OuterRef("pixel_digest"), added_by__dataset=dataset
    ).exclude(exam__patient=OuterRef("exam__patient"))
    rows = alike.annotate(shared=Exists(others)).values_list("pk", "is_shared", "shared")
    for pk, was, now in rows:
        if was != now:
            Image.objects.filter(pk=pk).update(is_shared=now)
