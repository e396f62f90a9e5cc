"""The shape of a closed study's results, as `Study.results` stores them and the API gives them."""

from typing import Annotated, TypeVar

from pydantic import Field

from review.stats.accuracy import Accuracy, AidChanges
from review.stats.agreement import Agreement, FindingAgreement, SharedCases
from review.stats.mrmc import Mrmc

Part = TypeVar("Part")
# A part that a result lacks has no key in its JSON.
IfAny = Annotated[Part | None, Field(exclude_if=lambda part: part is None)]
THE_MODEL = "the model"


class Repeats(SharedCases):
    """A reader against themselves."""

    reader: str


class PostHocRun(Agreement):
    run: str
    threshold: float
    threshold_basis: str


class Aid(AidChanges):
    mrmc: IfAny[Mrmc] = None
    undefined: IfAny[str] = None  # why there is no `mrmc`


class QuestionResult(FindingAgreement):
    positive: int  # of `cases`, by the report
    other: int
    cannot_assess: int
    missing: int
    threshold: float | None
    threshold_basis: str
    repeats: list[Repeats]
    post_hoc: list[PostHocRun]
    accuracy: IfAny[list[Accuracy]] = None
    auc: IfAny[float] = None
    auc_interval: IfAny[tuple[float, float]] = None
    roc: IfAny[tuple[list[float], list[float]]] = None
    aid: IfAny[Aid] = None
