"""What a cohort asks of its exams. An exam for which the answer is not known is left out."""

import datetime
import secrets
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from common.refusal import Refusal
from corpus.formats.cells import OLDEST_AGE

MAX_SEED = 2**31 - 1
MAX_PHRASES = 20
MAX_VALUES = 500

Age = Annotated[int, Field(ge=0, le=OLDEST_AGE)]
Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00]*$"),
]
Phrases = Annotated[list[Text], Field(max_length=MAX_PHRASES)]
Texts = Annotated[list[Text], Field(max_length=MAX_VALUES)]


def new_seed() -> int:
    return secrets.randbelow(10**9)


class AttributeCriterion(BaseModel):
    """Letter case does not count. `at_least` and `at_most` are for values that are numbers."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: Text
    one_of: Texts = []
    none_of: Texts = []
    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        if self.one_of and self.none_of:
            raise ValueError(f"For {self.name}, list the values to keep or those to leave out.")
        least, most = self.at_least, self.at_most
        if not (self.one_of or self.none_of) and least is None and most is None:
            raise ValueError(f"For {self.name}, give some values or a range.")
        if least is not None and most is not None and least > most:
            raise ValueError(f"The range of {self.name} ends below its start. Swap its ends.")
        return self


class Criteria(BaseModel):
    """Every range includes its ends. What is left empty asks nothing."""

    model_config = ConfigDict(extra="forbid")

    date_from: datetime.date | None = None
    date_to: datetime.date | None = None
    age_from: Age | None = None
    age_to: Age | None = None
    sexes: list[Literal["F", "M", "O"]] = []
    splits: list[Literal["train", "validation", "test"]] = []
    frontal: Literal["", "any", "PA", "AP", "none"] = ""
    lateral: Literal["", "any", "none"] = ""
    attributes: list[AttributeCriterion] = Field(default=[], max_length=100)

    # These go by the cohort's label set. Findings are given by key.
    labels: Literal["", "any", "normal", "abnormal"] = ""
    any_findings: Texts = []
    all_findings: Texts = []
    no_findings: Texts = []

    # Whole words or phrases in the report. A * stands for the rest of a word.
    any_words: Phrases = []
    all_words: Phrases = []
    no_words: Phrases = []

    listed: Literal["only", "except"] = "only"  # what a list of ids means, if there is one
    per_patient: Literal["", "first", "latest", "random"] = ""
    sample: int | None = Field(default=None, ge=1, le=10**9)
    seed: int | None = Field(default=None, ge=0, le=MAX_SEED)

    @property
    def finding_keys(self) -> list[str]:
        return [*self.any_findings, *self.all_findings, *self.no_findings]

    @property
    def uses_labels(self) -> bool:
        return bool(self.labels or self.finding_keys)

    @property
    def uses_words(self) -> bool:
        return bool(self.any_words or self.all_words or self.no_words)

    @property
    def uses_chance(self) -> bool:
        return self.sample is not None or self.per_patient == "random"

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.date_from and self.date_to and self.date_from > self.date_to:
            raise ValueError("The first date is after the last. Swap them.")
        if self.age_to is not None and (self.age_from or 0) > self.age_to:
            raise ValueError("The youngest age is above the oldest. Swap them.")
        for phrase in (*self.any_words, *self.all_words, *self.no_words):
            if not any(map(str.isalnum, phrase)):
                raise ValueError(f"{phrase!r} has no letter or digit to look for.")
            if "," in phrase:
                raise ValueError(f"{phrase!r} has a comma. Give its parts as phrases of their own.")
        return self


def checked_criteria(given: Mapping[str, Any]) -> Criteria:
    try:
        return Criteria.model_validate(given)
    except ValidationError as errors:
        error = errors.errors()[0]
        if error["type"] == "value_error":
            raise Refusal(str(error["ctx"]["error"])) from None
        place = " ".join(str(part) for part in error["loc"] if isinstance(part, str))
        raise Refusal(f"{place.replace('_', ' ').capitalize()}: {error['msg']}.") from None


def phrases_in(typed: str) -> list[str]:
    return [" ".join(part.split()) for part in typed.split(",") if part.strip()]
