"""What is stored of a selection for pages: how it came about, and who is in it."""

import datetime

import numpy as np
from pydantic import BaseModel

from corpus.exam_facts import NO_AGE, SEXES, ExamFacts
from corpus.links import SPLITS


class Step(BaseModel):
    """One criterion of the flow, with what is left after it."""

    text: str
    exams: int
    patients: int
    left_out: int = 0
    unknown: int = 0  # of those left out, the exams for which it could not be told


class Makeup(BaseModel):
    exams: int = 0
    patients: int = 0
    splits: dict[str, int] = {}  # only those that have an exam
    sexes: dict[str, int] = {}  # "" is unknown
    age_quartiles: list[float] = []
    without_age: int = 0
    first_date: datetime.date | None = None
    last_date: datetime.date | None = None
    without_date: int = 0


def count_patients(facts: ExamFacts) -> int:
    return int(np.count_nonzero(np.bincount(facts.patients)))


def makeup_of(facts: ExamFacts) -> Makeup:
    ages = facts.ages[facts.ages != NO_AGE]
    dates = facts.dates[~np.isnat(facts.dates)]
    return Makeup(
        exams=len(facts),
        patients=count_patients(facts),
        splits={SPLITS[n]: count for n, count in enumerate(np.bincount(facts.splits)) if count},
        sexes={SEXES[n]: count for n, count in enumerate(np.bincount(facts.sexes)) if count},
        age_quartiles=np.percentile(ages, [25, 50, 75]).tolist() if len(ages) else [],
        without_age=len(facts) - len(ages),
        first_date=dates.min().item() if len(dates) else None,
        last_date=dates.max().item() if len(dates) else None,
        without_date=len(facts) - len(dates),
    )
