"""The contract of every reader: a path in, `ExamRecord`s and `Rejected`s out."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

FRONTAL, LATERAL, UNKNOWN = "frontal", "lateral", "unknown"


@dataclass(frozen=True)
class ImageRecord:
    name: str  # as the source names it, for messages
    path: Path
    view: str


@dataclass
class ExamRecord:
    item: str  # where the source has it, for messages
    exam_id: str
    patient_id: str = ""
    report: str = ""
    images: list[ImageRecord] = field(default_factory=list)
    age: int | None = None
    sex: str = ""
    date: datetime.date | None = None


@dataclass(frozen=True)
class Rejected:
    item: str
    cause: str


@dataclass(frozen=True)
class ReadOptions:
    date_order: str = ""  # "dmy" or "mdy", for tables whose dates do not show which


@dataclass
class Source:
    size: int  # about how many exams there are, for progress
    records: Iterator[ExamRecord | Rejected]
