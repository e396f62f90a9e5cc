"""A validation's exams on disk, with the answers that it used, for reviewing its errors."""

import contextlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from common.refusal import Refusal
from corpus.exam_facts import ExamFacts
from corpus.links import Ids
from ml.files import replacing
from ml.manifest import MASKED
from validation.reports.models import Validation
from validation.reports.references import Labels
from validation.scores.reading import stored_scores
from validation.stats.samples import Numbers

FORMAT = 1
REMOVED = 0  # in place of a patient
BLANKS = {"patients": REMOVED, "labels": MASKED, "scores": np.nan}


@dataclass
class FindingExams:
    exam_ids: Ids  # ascending
    patients: Ids
    labels: Labels
    scores: Numbers
    weights: Numbers | None


def save_exams(
    validation: Validation,
    facts: ExamFacts,
    weights: Numbers | None,
    labels: dict[str, Labels],
    scores: dict[str, Numbers],
) -> None:
    """Give `scores` only of a run, which does not keep all its own. Both go by findings' keys."""
    arrays: dict[str, Any] = {"exam_ids": facts.ids, "patients": facts.patients}
    if weights is not None:
        arrays["weights"] = weights
    for place, key in enumerate(labels):
        arrays[f"labels-{place}"] = labels[key]
        if key in scores:
            arrays[f"scores-{place}"] = scores[key]
    save_arrays(validation.file, arrays)


def load_exams(validation: Validation, key: str) -> FindingExams:
    place = [finding.key for finding in validation.results.findings].index(key)
    with open_arrays(validation.file) as file:
        exam_ids = file["exam_ids"]
        scores = file.get(f"scores-{place}")
        if scores is None:
            scores = stored_scores(validation.model).column(key, exam_ids)
        labels = file[f"labels-{place}"]
        return FindingExams(exam_ids, file["patients"], labels, scores, file.get("weights"))


def has_any(path: Path, exam_ids: Collection[int]) -> bool:
    with open_arrays(path) as file:
        return bool(np.isin(file["exam_ids"], list(exam_ids)).any())


def blank_exams(validation: Validation, exam_ids: Collection[int]) -> int:
    """Returns how many of its exams are blank now."""
    with open_arrays(validation.file) as file:
        arrays = dict(file)
    rows = np.isin(arrays["exam_ids"], list(exam_ids))
    for name, array in arrays.items():
        if (kind := name.partition("-")[0]) in BLANKS:
            array[rows] = BLANKS[kind]
    save_arrays(validation.file, arrays)
    return int((arrays["patients"] == REMOVED).sum())


def save_arrays(path: Path, arrays: dict[str, Any]) -> None:
    with replacing(path) as draft:
        np.savez(draft, allow_pickle=False, **arrays | {"format": FORMAT})


@contextlib.contextmanager
def open_arrays(path: Path) -> Iterator[NpzFile]:
    with np.load(path) as file:
        if file["format"] > FORMAT:
            raise Refusal("These answers were saved by a later Readroom. Upgrade to use them.")
        yield file
