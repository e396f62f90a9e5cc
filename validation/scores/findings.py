"""What a model gives scores for."""

from enum import StrEnum

from pydantic import BaseModel

JOINER = "+"  # no finding's key has it


class Scale(StrEnum):
    PROBABILITY = "probability"
    SCORE = "score"  # any numbers, higher where the finding is likelier
    YES_NO = "yes-no"  # 1 and 0


class ModelFinding(BaseModel):
    """One score for each exam. With several keys, it says that any of them is present."""

    keys: list[str]  # of the dataset's findings
    name: str
    scale: Scale
    threshold: float | None = None  # a score at or above it is a positive call
    threshold_basis: str = ""  # where it came from, to follow "The threshold was"
    threshold_split: str = ""  # the split of this dataset that it was chosen on, if any
    columns: list[str] = []  # as an uploaded table named them

    @property
    def key(self) -> str:
        return JOINER.join(self.keys)
