"""The contract of every reader: files in, a `Source` of `ExamRecord`s and `Rejected`s out."""

import datetime
import enum
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from common.refusal import Refusal

FRONTAL, LATERAL, OTHER, UNKNOWN = "frontal", "lateral", "other", "unknown"
TRAIN, VALIDATION, TEST = "train", "validation", "test"
NOT_TEST = "not test"  # a published split that leaves validation to us
PRESENT, ABSENT, UNCERTAIN, BLANK = "1", "0", "-1", ""


class ReportStatus(enum.StrEnum):
    """Where a report stands in its life, as its source says. The values are stored."""

    UNSTATED = ""
    PENDING = "pending"  # not yet written, so any text is a placeholder
    PRELIMINARY = "preliminary"
    FINAL = "final"
    CORRECTED = "corrected"  # replaces the report
    ADDENDUM = "addendum"  # adds to the report
    WITHDRAWN = "withdrawn"


WITHOUT_TEXT = (ReportStatus.PENDING, ReportStatus.WITHDRAWN)


class File(NamedTuple):
    name: str  # as the user knows it, for messages
    path: Path


@dataclass(frozen=True)
class ImageRecord:
    name: str
    path: Path
    view: str = UNKNOWN
    projection: str = ""  # PA or AP, for a frontal


@dataclass
class ExamRecord:
    """What one row, message or file says of an exam. Others may add to it."""

    item: str  # where the source has it, for messages
    exam_id: str
    patient_id: str = ""
    report: str = ""
    images: list[ImageRecord] = field(default_factory=list)
    age: int | None = None
    sex: str = ""
    date: datetime.date | None = None
    study_uid: str = ""
    accession: str = ""  # beside an exam id that is something else
    attributes: dict[str, str] = field(default_factory=dict)  # such as site, scanner or ward
    split: str = ""
    labels: dict[str, str] = field(default_factory=dict)  # by finding's name
    status: ReportStatus = ReportStatus.UNSTATED
    may_repeat: bool = False  # even without a status, it may follow another report of its exam
    only_adds: bool = False  # it makes no exam, if the dataset lacks this one
    issued: datetime.datetime | None = None  # orders the versions of a report
    # To be masked in the report, and never stored.
    names: list[str] = field(default_factory=list)
    identifiers: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Rejected:
    item: str
    cause: str


Records = Iterator[ExamRecord | Rejected]


@dataclass(frozen=True)
class ReadOptions:
    date_order: str = ""  # "dmy" or "mdy", for tables whose dates do not show which
    columns: dict[str, str] = field(default_factory=dict)  # field to column; "" ignores the field
    label_columns: list[str] | None = None  # None finds them
    blank: str = ""  # a blank label is "absent" or "masked"; "" goes by the table
    split: str = ""  # "80-10-10" or "70-10-20", in place of the source's own
    encoding: str = ""  # of text files; "" finds UTF-8, UTF-16 or Windows-1252
    attribute_columns: list[str] | None = None  # None finds them
    keep_missing_images: bool = False  # ChestX-ray14's rows, where only some images are there


@dataclass
class Mapping:
    """How a table's columns were understood."""

    header: list[str]
    columns: dict[str, str]
    label_columns: list[str] = field(default_factory=list)
    attribute_columns: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # why a further column is not kept


@dataclass
class Source:
    layout: str  # in words, for the preview
    size: int  # about how many records there are, for progress
    records: Records
    mapping: Mapping | None = None
    # For DICOM files: the records once more, for the names that other sources' reports may hold.
    headers: Callable[[], Records] | None = None
    # The files that a table or a public set takes for its own, such as its images.
    used_files: Callable[[], Iterable[Path]] | None = None


def only_rejections(rejections: Iterable[Rejected]) -> Source:
    return Source("", 0, iter(rejections))


class MappingRefusal(Refusal):
    """A table that other options may make readable."""

    def __init__(self, message: str, mapping: Mapping) -> None:
        super().__init__(message)
        self.mapping = mapping
