"""The shape of a closed study's results, as `Study.results` stores them and the API gives them."""

from enum import StrEnum
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field

from review.stats.accuracy import Accuracy, AidChanges
from review.stats.agreement import Agreement, FindingAgreement, SharedCases
from review.stats.hypotheses import NonInferiority
from review.stats.mrmc import Mrmc
from review.stats.pilots import Pilot
from review.stats.readings import Endpoint

Part = TypeVar("Part")
# A part that a result lacks has no key in its JSON.
IfAny = Annotated[Part | None, Field(exclude_if=lambda part: part is None)]
Curve = tuple[list[float], list[float]]  # false and true positive rates
THE_MODEL = "the model"
AIDED = "aided"
UNAIDED = "unaided"


class Comparison(StrEnum):
    AID = "aid"  # readers with the model minus readers without it
    MODEL = "model"  # the model on its own minus the readers


class Standing(StrEnum):
    PRIMARY = "primary"
    SECONDARY = "secondary"
    EXPLORATORY = "exploratory"  # not in the protocol, such as a model that was added after closing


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


class EndpointResult(BaseModel):
    """One endpoint, in one comparison. Readers go by their numbers, so that it can be published."""

    finding: str  # empty for reading time, which is of a whole case
    endpoint: Endpoint
    comparison: Comparison
    model: str
    standing: Standing
    mrmc: Mrmc | None = None
    undefined: str = ""  # why there is no `mrmc`
    p_holm: float | None = None  # of a secondary endpoint
    verdict: str = ""  # on superiority, by `p_holm` where there is one
    non_inferiority: NonInferiority | None = None  # of a primary endpoint with a margin
    pilot: Pilot | None = None  # what planning another study from this one takes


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
    roc: IfAny[Curve] = None
    aid: IfAny[Aid] = None
    standing: IfAny[Standing] = None  # of the agreement rate as an endpoint
    p_holm: IfAny[float] = None
    seconds: IfAny[float] = None  # that one reading of a whole case took, on average
    aided_accuracy: IfAny[list[Accuracy]] = None
    readers_roc: IfAny[dict[str, Curve]] = None  # the readers' mean, by treatment
    # Reading time stands with the primary finding. None in results of an earlier release.
    endpoints: IfAny[list[EndpointResult]] = None
