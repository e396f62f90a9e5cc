"""Scoring files that are in no dataset."""

import dataclasses
from collections import defaultdict
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from common.refusal import Refusal
from common.uploads import discard_uploads, stored_path
from corpus.formats.checks import checked_records, printable
from corpus.formats.layouts import open_sources
from corpus.formats.records import FRONTAL, UNKNOWN, ReadOptions, Rejected, Source
from corpus.identity import patient_key, pseudonym_of
from corpus.image_intake import inspect_image
from corpus.images import best_of_each_view
from corpus.models import Image
from jobs.claims import Claim, Watcher
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish
from jobs.results import JobResult
from training.models import Run
from training.scoring import run_of_job, score_images, scratch_folder

PREDICT = "predict"


class ScoredUpload(JobResult):
    predictions: dict[str, dict[str, float]]  # by exam id, then by finding's name
    rejected: list[Rejected]
    warnings: list[str]
    # By exam id: its patient's pseudonym and its images' pixel digests. By these, removing a
    # patient finds their exams even where the upload gave them other ids.
    fingerprints: dict[str, list[str]] = {}


@dataclasses.dataclass
class ReadUpload:
    images: dict[str, list[Image]]  # by exam id
    fingerprints: dict[str, list[str]]
    rejected: list[Rejected]


def score_paths(
    run: Run, paths: list[Path], options: ReadOptions, progress: Watcher
) -> ScoredUpload:
    # Dates play no part in a score, so their order need not be asked about.
    options = dataclasses.replace(options, date_order=options.date_order or "mdy")
    with scratch_folder(run.dataset) as scratch:
        upload = _read(open_sources(paths, scratch, options), progress)
        rejected = upload.rejected
        exams: dict[str, dict[str, Image]] = {}
        warnings = []
        for exam, images in upload.images.items():
            by_view = best_of_each_view(images)
            if len(images) == 1 and UNKNOWN in by_view:
                warnings.append(f"{exam}: its one image has no view, and was scored as a frontal.")
                by_view = {FRONTAL: images[0]}
            if FRONTAL in by_view:
                exams[exam] = by_view
            else:
                causes = [f"its image is {each.set_aside}" for each in images if each.set_aside]
                causes.append("the exam has no image that is known to be frontal")
                rejected.append(Rejected(exam, causes[0]))
        if not exams:
            cause = f" {printable(rejected[0].item)}: {rejected[0].cause}." if rejected else ""
            raise Refusal(f"No exam has a frontal image that can be read.{cause}")
        probabilities = score_images(run, list(exams.values()), progress).probabilities
    return ScoredUpload(
        predictions={
            exam: dict(zip(run.finding_names, row, strict=True))
            for exam, row in zip(exams, probabilities.tolist(), strict=True)
        },
        rejected=[Rejected(printable(each.item), printable(each.cause)) for each in rejected],
        warnings=warnings,
        fingerprints=upload.fingerprints,
    )


def _read(sources: list[Source], progress: Watcher) -> ReadUpload:
    upload = ReadUpload(images=defaultdict(list), fingerprints=defaultdict(list), rejected=[])
    size = max(1, sum(source.size for source in sources))
    for number, record in enumerate(checked_records(sources)):
        progress("Reading exams", min(1, number / size))
        if isinstance(record, Rejected):
            upload.rejected.append(record)
            continue
        outcomes = [inspect_image(image) for image in record.images]
        upload.rejected += [each for each in outcomes if isinstance(each, Rejected)]
        images = [each for each in outcomes if isinstance(each, Image)]
        if images or not outcomes:
            upload.images[record.exam_id] += images
        pseudonym = pseudonym_of(patient_key(record.patient_id, record.exam_id))
        upload.fingerprints[record.exam_id] += [pseudonym, *(each.pixel_digest for each in images)]
    return upload


def request_scores(run: Run, by: User, path: Path) -> Job:
    return send(create_job(PREDICT, run.dataset, by, run_id=run.pk, path=stored_path(path)))


def scoring_jobs(run: Run) -> QuerySet[Job]:
    return run.dataset.jobs.filter(kind=PREDICT, params__run_id=run.pk)


def score_upload(claim: Claim, run_id: int, path: str) -> Publish:
    paths = [settings.READROOM_HOME / path]
    try:
        result = score_paths(run_of_job(run_id), paths, ReadOptions(), claim.progress)
    except Refusal:
        discard_uploads(paths)
        raise

    def publish() -> ScoredUpload:
        transaction.on_commit(lambda: discard_uploads(paths))
        return result

    return publish


def why_not_score_again(job: Job) -> str:
    path = job.params["path"]
    if path and (settings.READROOM_HOME / path).exists():
        return ""
    return "The files of this job are no longer kept. Send them to be scored again."


def forget_upload(job: Job) -> None:
    """Its path goes too, since a file may be named after a patient. Call it in a transaction."""
    paths = [settings.READROOM_HOME / job.params["path"]]
    job.params["path"] = ""
    job.save(update_fields=["params"])
    transaction.on_commit(lambda: discard_uploads(paths))
