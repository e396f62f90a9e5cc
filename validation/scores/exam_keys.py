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
    EXAM_ID = "exam id"
    ACCESSION = "accession number"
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
    found = np.zeros(len(keys), np.int64)
    _fill_exactly(found, keys, dataset.exams.all(), "source_id", "pk")
    # An exam that came in several records may have gone by another id in one of them.
    deliveries = LoggedDelivery.objects.filter(exam__dataset=dataset, is_refused=False)
    _fill_exactly(found, keys, deliveries, "exam_key", "exam")
    _fill_loosely(found, keys, dataset.exams.values_list("source_id", "pk").iterator(BATCH))
    return found


def _by_accession(dataset: Dataset, keys: Sequence[str]) -> Ids:
    """An exam without an accession number beside its id may go by one."""
    found = np.zeros(len(keys), np.int64)
    _fill_exactly(found, keys, dataset.exams.exclude(accession=""), "accession", "pk")
    _fill_exactly(found, keys, dataset.exams.filter(accession=""), "source_id", "pk")
    exams = dataset.exams.values_list("accession", "source_id", "pk").iterator(BATCH)
    _fill_loosely(found, keys, ((accession or own, pk) for accession, own, pk in exams))
    return found


def _by_study_uid(dataset: Dataset, keys: Sequence[str]) -> Ids:
    deliveries = LoggedDelivery.objects.filter(exam__dataset=dataset, is_refused=False)
    found = np.zeros(len(keys), np.int64)
    _fill_exactly(found, keys, dataset.exams.exclude(study_uid=""), "study_uid", "pk")
    _fill_exactly(found, keys, deliveries.exclude(study_uid=""), "study_uid", "exam")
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
        found[deep] = _exams_named(
            [keys[place] for place in deep], partial(_path_end, depth), names
        )
    return found


def _open(found: Ids) -> list[int]:
    return np.flatnonzero(found == UNKNOWN).tolist()


def _fill_exactly(
    found: Ids, keys: Sequence[str], rows: QuerySet[Any], field: str, exam_field: str
) -> None:
    for places in sliced(_open(found), BATCH):
        batch = [keys[place] for place in places]
        names = rows.filter(Among(field, batch)).order_by().values_list(field, exam_field)
        found[places] = _exams_named(batch, str, iter(names))


def _fill_loosely(found: Ids, keys: Sequence[str], names: Names) -> None:
    """Whatever the case, an image's suffix, or the zeros that a spreadsheet drops."""
    places = _open(found)
    # A spreadsheet drops the leading zeros of every number or of none.
    is_padded = any(key.startswith("0") and key.isdecimal() and key != "0" for key in keys)
    spell = _stem if is_padded else _unpadded_stem
    loose = np.array(_exams_named([keys[place] for place in places], spell, names), np.int64)
    # A table that has both "a1" and "A1" means two exams by them.
    found[places] = np.where(np.isin(loose, found[found > 0]), UNKNOWN, loose)


def _exams_named(keys: Sequence[str], spell: Callable[[str], str], names: Names) -> list[int]:
    """For each key, the exam whose name is spelt alike."""
    exams = dict.fromkeys(filter(None, map(spell, keys)), UNKNOWN)
    for name, exam in names if exams else ():
        if (spelt := spell(name)) in exams:
            exams[spelt] = exam if exams[spelt] in (UNKNOWN, exam) else AMBIGUOUS
    return [exams.get(spell(key), UNKNOWN) for key in keys]


def _stem(name: str) -> str:
    return IMAGE_SUFFIX.sub("", name.casefold())


def _path_end(depth: int, path: str) -> str:
    return "/".join(SLASH.split(_stem(path))[-depth:])


def _unpadded_stem(name: str) -> str:
    return (name.lstrip("0") or "0") if name.isdecimal() else _stem(name)


MATCHERS = {
    KeyKind.EXAM_ID: _by_exam_id,
    KeyKind.ACCESSION: _by_accession,
    KeyKind.STUDY_UID: _by_study_uid,
    KeyKind.IMAGE: _by_image,
}
