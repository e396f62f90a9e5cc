"""The job that analyses an uploaded table of grades that were collected elsewhere."""

from pathlib import Path
from typing import Self

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from pydantic import BaseModel, model_validator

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
from review.stats.mrmc import DELONG, Mrmc, analyse_mrmc
from review.stats.power import USUAL_POWER, USUAL_SECONDS, Plan, check_aims, plan_study
from review.stats.rating_files import read_ratings
from review.stats.standalone import Standalone, compare_with_readers

ANALYSE_FILE = "analyse-file"
AGREEMENT = "agreement"
STANDALONE = "standalone"
PLAN = "plan"


class FileOptions(BaseModel):
    analysis: str  # one of the three above, or the name of a covariance for MRMC of treatments
    model: str = ""
    report: str = ""
    covariance: str = DELONG
    readers: int = 0
    effect: float = 0
    power: float = USUAL_POWER
    seconds: float = USUAL_SECONDS

    @model_validator(mode="after")
    def _require_what_the_analysis_needs(self) -> Self:
        if self.analysis == STANDALONE and not self.model:
            raise Refusal("Name the reader that is the model.")
        if self.analysis == PLAN:
            check_aims(self.readers, self.effect, self.power, self.seconds)
        return self


class AnalysedFile(JobResult):
    name: str
    agreement: IfAny[list[FindingAgreement]] = None
    mrmc: IfAny[Mrmc] = None
    standalone: IfAny[Standalone] = None
    plan: IfAny[Plan] = None


def require_small_table(file: UploadedFile) -> None:
    if (file.size or 0) > MAX_TABLE_BYTES:
        raise Refusal(f"The file is over {MAX_TABLE_BYTES // 2**20} MiB, the limit.")


def request_file_analysis(
    dataset: Dataset, by: User, file: UploadedFile, options: FileOptions
) -> Job:
    require_visible(by, dataset, *Split.values)  # The file may be about any of them.
    require_small_table(file)
    path = stored_path(keep_uploads([file]))
    return send(create_job(ANALYSE_FILE, dataset, by, path=path, **options.model_dump()))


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
    elif asked.analysis == STANDALONE:
        result.standalone = compare_with_readers(read_ratings(file), asked.model, asked.covariance)
    elif asked.analysis == PLAN:
        result.plan = plan_study(
            read_ratings(file),
            asked.readers,
            asked.effect,
            asked.power,
            asked.seconds,
            asked.covariance,
        )
    else:
        result.mrmc = analyse_mrmc(*read_ratings(file), covariance=asked.analysis)
    return result
