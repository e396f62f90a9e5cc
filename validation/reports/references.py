"""What a model is judged against. Each app registers its kinds in a `handlers` module."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from accounts.models import Dataset
from common.refusal import Refusal
from corpus.links import Ids, places_in
from ml.manifest import MASKED
from validation.stats.samples import Numbers

Labels = NDArray[np.int8]  # 1, 0 or MASKED


@dataclass
class Reference:
    exam_ids: Ids  # ascending
    keys: list[str]
    labels: Labels  # exams x keys
    notes: list[str]  # sentences on how it was made, and what that means for a result
    weights: Numbers | None = None  # how many exams each stands for
    is_enriched: bool = False  # in findings, with no weights to correct for that

    def truth(self, keys: Collection[str]) -> Labels:
        """Whether each exam has any of these findings."""
        own = np.array([self.labels[:, self.keys.index(key)] for key in keys])
        return np.where((own == 1).any(axis=0), np.int8(1), own.min(axis=0))

    def rows_of(self, exam_ids: Ids) -> Ids:
        return places_in(self.exam_ids, exam_ids)[0]


def reference_of(
    answers: dict[int, dict[str, bool]], keys: list[str], notes: list[str], **rest: Any
) -> Reference:
    """From a few exams' answers by key. A finding that an exam lacks there is unknown."""
    exam_ids = sorted(answers)
    rows = [[answers[exam].get(key, MASKED) for key in keys] for exam in exam_ids]
    labels = np.array(rows, np.int8).reshape(len(exam_ids), len(keys))
    return Reference(np.array(exam_ids, np.int64), keys, labels, notes, **rest)


@dataclass(frozen=True)
class ReferenceKind:
    title: str  # in the plural, above its choices
    choices: Callable[[Dataset], QuerySet[Any]]  # the rows that can serve now
    name_of: Callable[[Any], str]  # to follow "against"
    load: Callable[[Any], Reference]


KINDS: dict[str, ReferenceKind] = {}


def find_reference(dataset: Dataset, kind: str, pk: int) -> Any:
    if kind not in KINDS:
        raise Refusal(f"A reference is one of: {', '.join(sorted(KINDS))}.")
    found = KINDS[kind].choices(dataset).filter(pk=pk).first()
    if found is None:
        raise Refusal(
            f"This dataset has no {kind.replace('-', ' ')} {pk} that can be a reference. A label "
            "check must be closed, and a study must be closed and have a reference standard."
        )
    return found
