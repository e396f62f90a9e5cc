"""A label set on disk: a folder of NumPy arrays, mapped so that a page reads only what it shows."""

import dataclasses
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from common.refusal import Refusal
from corpus.links import SPLITS, Ids, places_in
from curation.labels.label_policy import INCLUDED
from curation.language.decisions import PRESENT, UNCERTAIN, Decision
from curation.tagging.verdict_arrays import KINDS, SAYS_PRESENT, SOURCES
from curation.tagging.verdicts import Verdict
from ml.files import replacing

FORMAT = 1


@dataclass
class LabelFiles:
    # One row per exam of the dataset, included or not.
    exam_ids: Ids
    report_ids: Ids
    splits: NDArray[np.int8]
    outcomes: NDArray[np.int8]
    labels: NDArray[np.int8]
    # One row per sentence: the verdicts that held. See `curation.tagging.verdict_arrays`.
    sentence_ids: Ids
    kinds: NDArray[np.int8]
    sources: NDArray[np.int8]
    decided_by: Ids
    says: NDArray[np.int8]

    def save(self, folder: Path) -> None:
        for name, array in {"format": np.array(FORMAT), **vars(self)}.items():
            with replacing(folder / f"{name}.npy") as draft:
                np.save(draft, array)

    @classmethod
    def load(cls, folder: Path) -> "LabelFiles":
        if np.load(folder / "format.npy") > FORMAT:
            raise Refusal("This label set was saved by a later Readroom. Upgrade to use it.")
        names = (field.name for field in dataclasses.fields(cls))
        return cls(**{name: np.load(folder / f"{name}.npy", mmap_mode="r") for name in names})

    def outside(self, withheld: Collection[str]) -> NDArray[np.bool_]:
        return np.array([split not in withheld for split in SPLITS])[self.splits]

    @property
    def included(self) -> NDArray[np.bool_]:
        return self.outcomes <= max(INCLUDED)

    def among(self, exam_ids: Ids | None) -> NDArray[np.bool_] | bool:
        return exam_ids is None or np.isin(self.exam_ids, exam_ids)

    def row_of(self, exam_id: int) -> int | None:
        return _place(self.exam_ids, exam_id)

    def verdict_of(self, sentence_id: int, keys: list[str]) -> Verdict | None:
        row = _place(self.sentence_ids, sentence_id)
        if row is None or not self.sources[row]:
            return None
        findings = {
            key: PRESENT if says == SAYS_PRESENT else UNCERTAIN
            for key, says in zip(keys, self.says[row], strict=True)
            if says
        }
        decision = Decision(KINDS[self.kinds[row]], findings) if self.kinds[row] else None
        return Verdict(decision, SOURCES[self.sources[row]], int(self.decided_by[row]))


def _place(ascending: Ids, wanted: int) -> int | None:
    places, _ = places_in(ascending, np.array([wanted]))
    return int(places[0]) if len(places) else None
