"""The exams behind a finding's 2x2 table."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from common.refusal import Refusal
from corpus.links import Ids
from ml.manifest import MASKED
from validation.reports.exam_files import load_exams
from validation.reports.judging import figures_of
from validation.reports.models import Validation
from validation.reports.results import Figures, Threshold
from validation.stats.operating import is_alert
from validation.stats.ranking import ranking_of
from validation.stats.samples import Numbers, sample_of


class Cell(StrEnum):
    TRUE_POSITIVE = "true-positive"
    FALSE_POSITIVE = "false-positive"
    FALSE_NEGATIVE = "false-negative"
    TRUE_NEGATIVE = "true-negative"

    @property
    def is_alert(self) -> bool:
        return self in (Cell.TRUE_POSITIVE, Cell.FALSE_POSITIVE)

    @property
    def is_present(self) -> bool:
        """By the reference."""
        return self in (Cell.TRUE_POSITIVE, Cell.FALSE_NEGATIVE)


class CellExams(NamedTuple):
    exam_ids: Ids
    scores: Numbers


def exams_in_cell(validation: Validation, key: str, cell: Cell) -> CellExams:
    """Those of which the model was surest come first."""
    threshold = _threshold(validation, key)
    exams = load_exams(validation, key)
    inside = (exams.labels == cell.is_present) & ~np.isnan(exams.scores)
    inside &= is_alert(exams.scores, threshold.value) == cell.is_alert
    scores = exams.scores[inside]
    order = np.argsort(-scores if cell.is_alert else scores, kind="stable")
    return CellExams(exams.exam_ids[inside][order], scores[order])


def figures_with(validation: Validation, key: str, flipped: Collection[int] = ()) -> Figures:
    """At the same threshold, had the reference said the opposite of some exams."""
    threshold = _threshold(validation, key)
    exams = load_exams(validation, key)
    labels = exams.labels
    turned = np.isin(exams.exam_ids, list(flipped)) & (labels != MASKED)
    labels[turned] = 1 - labels[turned]
    sample = sample_of(exams.scores, labels, exams.patients, exams.weights)
    return figures_of(sample, threshold, ranking_of(sample))


def _threshold(validation: Validation, key: str) -> Threshold:
    finding = validation.results.finding(key) if validation.is_done else None
    if finding is None or finding.threshold is None:
        raise Refusal(f"{validation} has no table of right and wrong calls for that finding.")
    return finding.threshold
