"""What is put before a reviewer: a model's call on one exam and finding, beside the label."""

from dataclasses import dataclass

import numpy as np

from common.refusal import Refusal
from curation.labels.provenance import OpenLabelSet
from training.models import Run
from training.suspects import suspect_labels
from validation.error_review.models import Answer, Reviewed
from validation.reports.cells import Cell, exams_in_cell
from validation.reports.exam_files import load_exams
from validation.reports.models import Validation
from validation.stats.operating import is_alert

CELL_NAMES = {
    Cell.FALSE_POSITIVE: "false alerts",
    Cell.FALSE_NEGATIVE: "missed",
    Cell.TRUE_POSITIVE: "caught",
    Cell.TRUE_NEGATIVE: "rightly cleared",
}


@dataclass(frozen=True)
class ModelCall:
    exam_id: int
    finding: str  # the key of the model's finding
    cell: Cell
    score: float


@dataclass(frozen=True)
class AskedFinding:
    name: str
    label_keys: list[str]  # An exam's label is present if it has any of them.


def is_disagreement(cell: Cell) -> bool:
    return cell.is_alert != cell.is_present


def answers_for(cell: Cell) -> dict[Answer, str]:
    """With their wording, in the order of their keys."""
    if is_disagreement(cell):
        own = {Answer.MODEL_WRONG: "Model wrong", Answer.LABEL_WRONG: "Label wrong"}
    else:
        own = {Answer.BOTH_RIGHT: "Both right", Answer.LABEL_WRONG: "Both wrong"}
    return own | {Answer.CANNOT_TELL: "Cannot tell"}


def findings_in(reviewed: Reviewed) -> dict[str, AskedFinding]:
    if isinstance(reviewed, Run):
        listed = reviewed.label_set.findings
        return {each["key"]: AskedFinding(each["name"], [each["key"]]) for each in listed}
    return {each.key: AskedFinding(each.name, each.keys) for each in reviewed.results.findings}


def calls_in_cell(
    validation: Validation, key: str, cell: Cell, start: int, most: int
) -> tuple[list[ModelCall], int]:
    """Some from `start` on, the surest first, and how many the cell holds."""
    exam_ids, scores = exams_in_cell(validation, key, cell)
    part = slice(start, start + most)
    pairs = zip(exam_ids[part].tolist(), scores[part].tolist(), strict=True)
    return [ModelCall(exam, key, cell, score) for exam, score in pairs], len(exam_ids)


def suspect_calls(run: Run) -> list[ModelCall]:
    return [
        ModelCall(each.exam_id, each.key, _against(each.is_present), each.probability)
        for each in suspect_labels(run).labels
    ]


def cell_in(reviewed: Reviewed, exam_id: int, key: str) -> Cell:
    if isinstance(reviewed, Run):
        # Any label will do, since the list of suspects shifts when a patient is removed.
        label = OpenLabelSet(reviewed.label_set).labels(exam_id).get(key)
        cell = _against(label == 1) if label in (0, 1) else None
    else:
        cell = _cell_of(reviewed, exam_id, key)
    if cell is None:
        raise Refusal(
            f"{reviewed} has no call to review on that exam and finding. If there was one, its "
            "patient has been removed."
        )
    return cell


def _cell_of(validation: Validation, exam_id: int, key: str) -> Cell | None:
    finding = validation.results.finding(key)
    if finding is None or finding.threshold is None:
        return None
    exams = load_exams(validation, key)
    own = (exams.exam_ids == exam_id) & (exams.labels >= 0) & ~np.isnan(exams.scores)
    if not own.any():
        return None
    call = (is_alert(exams.scores[own], finding.threshold.value)[0], exams.labels[own][0] == 1)
    return next(cell for cell in Cell if (cell.is_alert, cell.is_present) == call)


def _against(is_present: bool) -> Cell:
    return Cell.FALSE_NEGATIVE if is_present else Cell.FALSE_POSITIVE
