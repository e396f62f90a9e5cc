"""Bringing exams' stored images into line with their deliveries."""

from collections.abc import Collection, Sequence

from django.db.models import Exists, OuterRef

from accounts.models import Dataset
from common.bulk import Among
from corpus.inventory import images_of
from corpus.joining import JoinedExam
from corpus.models import Image, ImageFile

# A person's choice of these outlasts every import and undo.
SORTED_FIELDS = ("view", "set_aside", "view_if_chest")


def save_images(dataset: Dataset, exams: Sequence[JoinedExam]) -> list[Image]:
    """Returns the stored images that no delivery accounts for."""
    wanted = {_key(image): image for exam in exams for image in _wanted(exam)}
    digests = {image.pixel_digest for image in wanted.values()}
    unwanted = []
    for stored in Image.objects.filter(Among("exam", (exam.pk for exam in exams))):
        if image := wanted.pop(_key(stored), None):
            _update(stored, image)
        else:
            unwanted.append(stored)
    Image.objects.bulk_create(wanted.values())
    flag_shared_images(dataset, digests)
    return unwanted


def flag_shared_images(dataset: Dataset, pixel_digests: Collection[str]) -> None:
    alike = images_of(dataset).filter(pixel_digest__in=pixel_digests)
    others = images_of(dataset).filter(pixel_digest=OuterRef("pixel_digest"))
    others = others.exclude(exam__patient=OuterRef("exam__patient"))
    rows = alike.annotate(shared=Exists(others)).values_list("pk", "is_shared", "shared")
    for pk, was, now in rows:
        if was != now:
            Image.objects.filter(pk=pk).update(is_shared=now)


def _key(image: Image) -> tuple[int, str, str]:
    return image.exam_id, image.pixel_digest, image.name


def _wanted(exam: JoinedExam) -> list[Image]:
    """An image that comes twice is stored once, as the delivery that knows most describes it."""
    images: dict[tuple[str, str], Image] = {}
    for delivery in exam.deliveries:
        if delivery.is_refused:
            continue
        for file in delivery.images:
            key = (file.pixel_digest, file.name)
            first = images.get(key)
            if first is None:
                images[key] = Image(
                    exam_id=exam.pk, added_by_id=delivery.source_id, place=len(images), **file.facts
                )
            elif _shortcomings(file) < _shortcomings(first):
                vars(first).update(file.facts)
    return list(images.values())


def _shortcomings(file: ImageFile) -> tuple[bool, bool, int]:
    return bool(file.set_aside), file.view == Image.View.UNKNOWN, file.rendition


def _update(stored: Image, wanted: Image) -> None:
    values = {"added_by_id": wanted.added_by_id, "place": wanted.place, **wanted.facts}
    if stored.is_sorted:
        for name in SORTED_FIELDS:
            del values[name]
    if any(getattr(stored, name) != value for name, value in values.items()):
        Image.objects.filter(pk=stored.pk).update(**values)
