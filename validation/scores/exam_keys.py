"""From the ids in someone's table to a dataset's exams."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any

import numpy as np
from django.db.models import QuerySet
from more_itertools import sliced

from accounts.models import Dataset
from common.bulk import Among
from corpus.links import Ids
from corpus.models import Image, LoggedDelivery

UNKNOWN, AMBIGUOUS = 0, -1  # in place of an exam
BATCH = 50_000
IMAGE_SUFFIX = re.compile(r"\.(png|jpe?g|dcm|dicom|tiff?|bmp|jp2|webp)$")
SLASH = re.compile(r"[/\\]")
FOLDERS_COMPARED = 4
Names = Iterator[tuple[str, int]]


class KeyKind(StrEnum):
    EXAM_ID = "exam id or accession number"
    STUDY_UID = "study UID"
    IMAGE = "image file name"


@dataclass
class Matches:
    kind: KeyKind
    exam_ids: Ids  # for each key: an exam's pk, UNKNOWN or AMBIGUOUS

    @property
    def count(self) -> int:
        return int((self.exam_ids > 0).sum())


def match_exams(
    dataset: Dataset, keys: Sequence[str], likeliest: KeyKind = KeyKind.EXAM_ID
) -> Matches:
    """A column holds one kind of key, so that an unknown exam "7" is never taken for 7.png."""
    best = Matches(likeliest, np.zeros(len(keys), np.int64))
    for kind in dict.fromkeys([likeliest, *KeyKind]):
        matches = Matches(kind, MATCHERS[kind](dataset, keys))
        if np.count_nonzero(matches.exam_ids) > np.count_nonzero(best.exam_ids):
            best = matches
        if best.count * 2 > len(keys):
            break
    return best


def _by_exam_id(dataset: Dataset, keys: Sequence[str]) -> Ids:
    exams = dataset.exams.values_list("source_id", "pk")
    found = np.zeros(len(keys), np.int64)
    for start in range(0, len(keys), BATCH):
        batch = keys[start : start + BATCH]
        known = dict(exams.filter(Among("source_id", batch)))
        found[start : start + BATCH] = [known.get(key, UNKNOWN) for key in batch]
    # An exam that came by its UID first has its accession number only in a later delivery.
    deliveries = LoggedDelivery.objects.filter(exam__dataset=dataset, is_refused=False)
    delivered = deliveries.values_list("exam_key", "exam")
    _fill(found, keys, str, _among(delivered, "exam_key", [keys[i] for i in _open(found)]))

    # A spreadsheet drops the leading zeros of every id or of none.
    is_padded = any(key.startswith("0") and key.isdecimal() and key != "0" for key in keys)
    exact = found.copy()
    _fill(found, keys, _stem if is_padded else _unpadded_stem, exams.iterator(BATCH))
    # A table that has both "a1" and "A1" means two exams by them.
    found[(exact == UNKNOWN) & np.isin(found, exact[exact > 0])] = UNKNOWN
    return found


def _by_study_uid(dataset: Dataset, keys: Sequence[str]) -> Ids:
    exams = dataset.exams.exclude(study_uid="").values_list("study_uid", "pk")
    deliveries = LoggedDelivery.objects.filter(exam__dataset=dataset, is_refused=False)
    delivered = deliveries.exclude(study_uid="").values_list("study_uid", "exam")
    found = np.zeros(len(keys), np.int64)
    for rows in (exams, delivered):
        _fill(found, keys, str, _among(rows, "study_uid", [keys[i] for i in _open(found)]))
    return found


def _by_image(dataset: Dataset, keys: Sequence[str]) -> Ids:
    """By the file's name, and by its folders only where several exams have that name."""
    images = Image.objects.filter(exam__dataset=dataset).order_by()
    rows = images.values_list("name", "path", "exam")
    found = np.zeros(len(keys), np.int64)
    for depth in range(1, FOLDERS_COMPARED + 2):
        names = ((name, exam) for *both, exam in rows.iterator(BATCH) for name in both)
        unsettled = np.flatnonzero(found == (UNKNOWN if depth == 1 else AMBIGUOUS))
        deep = [place for place in unsettled.tolist() if len(SLASH.split(keys[place])) >= depth]
        closer = np.zeros(len(deep), np.int64)
        _fill(closer, [keys[place] for place in deep], partial(_path_end, depth), names)
        found[deep] = closer
    return found


def _open(found: Ids) -> list[int]:
    return np.flatnonzero(found == UNKNOWN).tolist()


def _among(rows: QuerySet[Any, Any], field: str, keys: Sequence[str]) -> Names:
    for batch in sliced(keys, BATCH):
        yield from rows.filter(Among(field, batch))


def _fill(found: Ids, keys: Sequence[str], spell: Callable[[str], str], names: Names) -> None:
    """Match the keys that have no exam yet to the names that are spelt alike."""
    places = _open(found)
    if not places:
        return
    exams = dict.fromkeys((spell(keys[place]) for place in places), UNKNOWN)
    for name, exam in names:
        if (spelt := spell(name)) in exams:
            exams[spelt] = exam if exams[spelt] in (UNKNOWN, exam) else AMBIGUOUS
    found[places] = [exams[spell(keys[place])] for place in places]


def _stem(name: str) -> str:
    return IMAGE_SUFFIX.sub("", name.casefold())


def _path_end(depth: int, path: str) -> str:
    return "/".join(SLASH.split(_stem(path))[-depth:])


def _unpadded_stem(name: str) -> str:
    return (name.lstrip("0") or "0") if name.isdecimal() else _stem(name)


MATCHERS = {
    KeyKind.EXAM_ID: _by_exam_id,
    KeyKind.STUDY_UID: _by_study_uid,
    KeyKind.IMAGE: _by_image,
}
