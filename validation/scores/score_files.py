"""An outside model's scores on disk, mapped so that a reader touches only what it asks for."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from common.refusal import Refusal
from corpus.links import Ids
from ml.files import replacing

FORMAT = 1
Floats = NDArray[np.float64]


def save_scores(folder: Path, exam_ids: Ids, values: Floats) -> None:
    """`exam_ids` ascend, and `values` is findings x exams.

    One file holds both, so that it is replaced whole. Doubles hold any id exactly, and keep a
    score of 0.7 from falling below a threshold of 0.7.
    """
    with replacing(folder / "format.npy") as draft:
        np.save(draft, FORMAT)
    header = {"descr": "<f8", "fortran_order": False, "shape": (len(values) + 1, len(exam_ids))}
    with replacing(folder / "scores.npy") as draft, draft.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for row in (exam_ids, *values):
            file.write(row.astype("<f8").tobytes())


def load_scores(folder: Path) -> tuple[Ids, Floats]:
    if np.load(folder / "format.npy") > FORMAT:
        raise Refusal("These scores were saved by a later Readroom. Upgrade to use them.")
    stored = np.load(folder / "scores.npy", mmap_mode="r")
    return np.asarray(stored[0], np.int64), stored[1:]


def erase_scores(folder: Path, exam_ids: Collection[int]) -> None:
    listed, values = load_scores(folder)
    kept = ~np.isin(listed, list(exam_ids))
    if not kept.all():
        save_scores(folder, listed[kept], values[:, kept])
