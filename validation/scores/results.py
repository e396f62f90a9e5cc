"""What a preview and an import of scores found."""

from pydantic import BaseModel

from corpus.formats.records import Rejected
from jobs.results import JobResult
from validation.scores.choices import Layout
from validation.scores.matching import ColumnFacts


class Tally(BaseModel):
    rows: int = 0
    key_kind: str = ""
    # Of exams:
    exams: int = 0  # with at least one score
    partly_scored: int = 0  # of those, the ones that lack a score for some finding
    unscored: int = 0  # listed, with no score at all
    missing: int = 0  # in the dataset, and not in the table
    several_images: int = 0
    # Of rows:
    unmatched: int = 0
    repeated: int = 0
    contradicted: int = 0
    broken: int = 0
    # Of cells:
    unreadable: int = 0


class ScorePreview(JobResult):
    problem: str = ""  # why nothing can be imported this way
    header: list[str] = []
    layout: Layout = Layout()  # as it was read
    columns: list[ColumnFacts] = []
    tally: Tally = Tally()
    rejected: list[Rejected] = []  # the first few


class ScoresImported(JobResult):
    model_id: int
    is_new: bool
    tally: Tally
    columns: list[ColumnFacts]
    warnings: list[str]
