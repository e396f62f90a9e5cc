"""The job that analyses an uploaded table of grades that were collected elsewhere."""

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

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
from review.stats.grade_files import MAX_TABLE_BYTES, agreement_of_file, mrmc_of_file
from review.stats.mrmc import Mrmc

ANALYSE_FILE = "analyse-file"
AGREEMENT = "agreement"


class AnalysedFile(JobResult):
    name: str
    agreement: IfAny[list[FindingAgreement]] = None
    mrmc: IfAny[Mrmc] = None


def require_small_table(file: UploadedFile) -> None:
    if (file.size or 0) > MAX_TABLE_BYTES:
        raise Refusal(f"The file is over {MAX_TABLE_BYTES // 2**20} MiB, the limit.")


def request_file_analysis(
    dataset: Dataset, by: User, file: UploadedFile, analysis: str, model: str, report: str
) -> Job:
    """`analysis` is "agreement", or the covariance for MRMC."""
    require_visible(by, dataset, *Split.values)  # The file may be about any of them.
    require_small_table(file)
    path = stored_path(keep_uploads([file]))
    job = create_job(
        ANALYSE_FILE, dataset, by, path=path, analysis=analysis, model=model, report=report
    )
    return send(job)


def analyse_file(claim: Claim, path: str, analysis: str, model: str, report: str) -> Publish:
    """The file names exams, so it is not kept. Its results name none."""
    file = settings.READROOM_HOME / path
    if reason := why_not_read_again(claim.job):
        raise Refusal(reason)
    result = AnalysedFile(name=file.name)
    try:
        if analysis == AGREEMENT:
            result.agreement = agreement_of_file(file, model, report)
        else:
            result.mrmc = mrmc_of_file(file, analysis)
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
