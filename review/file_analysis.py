"""The job that analyses an uploaded table of grades that were collected elsewhere."""

from pathlib import Path
from typing import Self

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from pydantic import model_validator

from accounts.models import Dataset, User
from common.refusal import Refusal
from common.uploads import discard_uploads, keep_uploads, stored_path
from corpus.embargoes import require_visible
from corpus.models import Split
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish
from jobs.results import JobResult
from review.results import IfAny
from review.stats.agreement import FindingAgreement
from review.stats.grade_files import MAX_TABLE_BYTES, agreement_of_file
from review.stats.mrmc import Mrmc
from review.stats.pilots import Pilot, pilot_if_any, pilot_of
from review.stats.power import USUAL_POWER, USUAL_SECONDS, Aims, Plan, check_aims, plan_study
from review.stats.readings import COVARIANCES
from review.stats.standalone import Standalone
from review.stats.table_analysis import (
    Asked,
    Conclusion,
    analyse_ratings,
    conclude,
    ratings_for,
    table_for,
)

ANALYSE_FILE = "analyse-file"
AGREEMENT = "agreement"
STANDALONE = "standalone"
PLAN = "plan"


class FileOptions(Asked):
    analysis: str  # one of the three above, or the name of a covariance for MRMC of treatments
    report: str = ""
    readers: int = 0
    effect: float = 0
    power: float = USUAL_POWER
    groups: int = 1
    seconds: float = USUAL_SECONDS

    @model_validator(mode="after")
    def _require_what_the_analysis_needs(self) -> Self:
        if self.analysis in COVARIANCES:
            self.covariance = self.analysis
            self.model = ""
        if self.analysis == STANDALONE and not self.model:
            raise Refusal("Name the reader that is the model.")
        if self.analysis == PLAN:
            check_aims(self.aims, self.endpoint)
        self.check()
        return self

    @property
    def aims(self) -> Aims:
        return Aims.model_validate(dict(self) | {"wanted_power": self.power})


class AnalysedFile(JobResult):
    name: str
    agreement: IfAny[list[FindingAgreement]] = None
    mrmc: IfAny[Mrmc] = None
    standalone: IfAny[Standalone] = None
    conclusion: IfAny[Conclusion] = None
    pilot: IfAny[Pilot] = None  # what planning a study from these ratings takes
    plan: IfAny[Plan] = None

    @property
    def comparison(self) -> Mrmc | None:
        return self.mrmc or self.standalone


def require_small_table(file: UploadedFile) -> None:
    if (file.size or 0) > MAX_TABLE_BYTES:
        raise Refusal(f"The file is over {MAX_TABLE_BYTES // 2**20} MiB, the limit.")


def request_file_analysis(
    dataset: Dataset, by: User, file: UploadedFile, options: FileOptions
) -> Job:
    require_visible(by, dataset, *Split.values)  # The file may be about any of them.
    require_small_table(file)
    path = stored_path(keep_uploads([file]))
    return send(create_job(ANALYSE_FILE, dataset, by, path=path, **options.model_dump(mode="json")))


def analyse_file(claim: Claim, path: str, **options: object) -> Publish:
    """The file names exams, so it is not kept. Its results name none."""
    if reason := why_not_read_again(claim.job):
        raise Refusal(reason)
    file = settings.READROOM_HOME / path
    try:
        result = _analyse(file, FileOptions.model_validate(options))
    except Refusal:
        discard_uploads([file])
        raise

    def publish() -> AnalysedFile:
        transaction.on_commit(lambda: discard_uploads([file]))
        return result

    return publish


def why_not_read_again(job: Job) -> str:
    if (settings.READROOM_HOME / job.params["path"]).exists():
        return ""
    return "The file is no longer kept. Upload it again."


def _analyse(file: Path, asked: FileOptions) -> AnalysedFile:
    result = AnalysedFile(name=file.name)
    if asked.analysis == AGREEMENT:
        result.agreement = agreement_of_file(file, asked.model, asked.report)
        return result
    ratings = ratings_for(table_for(file, asked), asked)
    if asked.analysis == PLAN:
        result.pilot = pilot_of(ratings, asked.covariance, asked.endpoint)
        result.plan = plan_study(result.pilot, asked.aims)
        return result
    comparison = analyse_ratings(ratings, asked)
    if isinstance(comparison, Standalone):
        result.standalone = comparison
    else:
        result.mrmc = comparison
    result.conclusion = conclude(comparison, asked.margin)
    result.pilot = pilot_if_any(ratings, asked.covariance, asked.endpoint)
    return result
