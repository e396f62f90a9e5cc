"""Finding exams, a page at a time and without counting them, so that millions stay quick."""

from typing import NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from accounts.models import Dataset, User
from corpus.embargoes import visible_exams
from corpus.inventory import adults_with_pa
from corpus.models import Exam, Image, Report
from corpus.text_search import with_words
from curation.labels.exam_details import exams_with_attributes
from curation.labels.label_files import LabelFiles
from curation.labels.naming import current_label_set
from curation.tagging.attributes import CHOICES


def _has(**image: str) -> Q:
    return Q(Exists(Image.objects.filter(exam=OuterRef("pk"), **image)))


HAVING = {
    "frontal": ("With a frontal", _has(view="frontal")),
    "lateral": ("With a lateral", _has(view="lateral")),
    "no-lateral": ("Frontal only", _has(view="frontal") & ~_has(view="lateral")),
    "no-frontal": ("Without a frontal", ~_has(view="frontal")),
    "unknown": ("With an unknown view", _has(view="unknown")),
    "none": ("Without images", ~_has()),
}
CANDIDATES_AT_ONCE = 5000


class ExamFilter(NamedTuple):
    search: str = ""
    finding: str = ""  # its key; positive in the current label set
    view: str = ""
    split: str = ""
    cohort: str = ""
    side: str = ""  # of the finding, as are its size and change
    size: str = ""
    change: str = ""


def find_exams(
    user: User, dataset: Dataset, wanted: ExamFilter, after: int, count: int
) -> list[Exam]:
    """The first `count` whose id is above `after`."""
    exams = visible_exams(user, dataset).filter(pk__gt=after).order_by("pk")
    if wanted.view:
        exams = exams.filter(HAVING[wanted.view][1])
    if wanted.split:
        exams = exams.filter(patient__split=wanted.split)
    if wanted.cohort:
        exams = adults_with_pa(exams)
    if wanted.search:
        key = wanted.search.strip()
        named = exams.filter(source_id=key)
        if not named.exists():
            named = exams.exclude(accession="").filter(accession=key)
        exams = named if named.exists() else with_words(exams, dataset, wanted.search.split()[:20])
    if wanted.finding:
        ids = _with_positive_label(exams, dataset, wanted, after, count)
    else:
        ids = _ids(exams, count)
    chosen = Exam.objects.filter(pk__in=ids).order_by("pk")
    reports = Prefetch("reports", Report.objects.filter(is_current=True), "current_reports")
    return list(chosen.select_related("patient").prefetch_related("images", reports))


def _ids(exams: QuerySet[Exam], count: int) -> list[int]:
    return list(exams.values_list("pk", flat=True)[:count])


def _with_positive_label(
    exams: QuerySet[Exam], dataset: Dataset, wanted: ExamFilter, after: int, count: int
) -> list[int]:
    key = wanted.finding
    label_set = current_label_set(dataset)
    keys = [finding["key"] for finding in label_set.findings] if label_set else []
    if label_set is None or key not in keys:
        return []
    attributes = {name: getattr(wanted, name) for name in CHOICES if getattr(wanted, name)}
    if attributes:
        candidates = np.array(exams_with_attributes(label_set, key, attributes), np.int64)
    else:
        files = LabelFiles.load(label_set.folder)
        candidates = files.exam_ids[files.labels[:, keys.index(key)] == 1]
    found: list[int] = []
    for start in range(np.searchsorted(candidates, after), len(candidates), CANDIDATES_AT_ONCE):
        some = candidates[start : start + CANDIDATES_AT_ONCE].tolist()
        found += _ids(exams.filter(pk__in=some), count - len(found))
        if len(found) == count:
            break
    return found
