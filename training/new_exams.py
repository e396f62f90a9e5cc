"""Scoring files that are in no dataset."""

import dataclasses
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from accounts.models import User
from common.refusal import Refusal
from common.uploads import discard_uploads, stored_path
from corpus.formats.checks import checked_records, printable
from corpus.formats.layouts import open_sources
from corpus.formats.records import FRONTAL, UNKNOWN, ReadOptions, Rejected, Source
from corpus.image_intake import inspect_image
from corpus.models import Image
from jobs.claims import Claim, Watcher
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish
from training.models import Run
from training.scoring import score_images

PREDICT = "predict"


def score_paths(
    run: Run, paths: list[Path], options: ReadOptions, progress: Watcher
) -> dict[str, Any]:
    # Dates play no part in a score, so their order need not be asked about.
    options = dataclasses.replace(options, date_order=options.date_order or "mdy")
    with tempfile.TemporaryDirectory(prefix="scoring-", dir=settings.READROOM_HOME) as scratch:
        found, rejected = _images_by_exam(open_sources(paths, Path(scratch), options), progress)
        exams: dict[str, dict[str, Image]] = {}
        warnings = []
        for exam, images in found.items():
            by_view = {image.view: image for image in reversed(images)}
            if len(images) == 1 and UNKNOWN in by_view:
                warnings.append(f"{exam}: its one image has no view, and was scored as a frontal.")
                by_view = {FRONTAL: images[0]}
            if FRONTAL in by_view:
                exams[exam] = by_view
            else:
                rejected.append(Rejected(exam, "the exam has no image that is known to be frontal"))
        if not exams:
            cause = f" {printable(rejected[0].item)}: {rejected[0].cause}." if rejected else ""
            raise Refusal(f"No exam has a frontal image that can be read.{cause}")
        probabilities = score_images(run, list(exams.values()), progress).probabilities
    return {
        "predictions": {
            exam: dict(zip(run.finding_names, row, strict=True))
            for exam, row in zip(exams, probabilities.tolist(), strict=True)
        },
        "rejected": [{"item": printable(r.item), "cause": printable(r.cause)} for r in rejected],
        "warnings": warnings,
    }


def _images_by_exam(
    sources: list[Source], progress: Watcher
) -> tuple[dict[str, list[Image]], list[Rejected]]:
    found: dict[str, list[Image]] = {}
    rejected, size = [], max(1, sum(source.size for source in sources))
    for number, record in enumerate(checked_records(sources)):
        progress("Reading exams", min(1, number / size))
        if isinstance(record, Rejected):
            rejected.append(record)
            continue
        outcomes = [inspect_image(image) for image in record.images]
        rejected += [each for each in outcomes if isinstance(each, Rejected)]
        images = [each for each in outcomes if isinstance(each, Image)]
        if images or not outcomes:
            found.setdefault(record.exam_id, []).extend(images)
    return found, rejected


def request_scores(run: Run, by: User, path: Path) -> Job:
    return send(create_job(PREDICT, run.dataset, by, run_id=run.pk, path=stored_path(path)))


def score_upload(claim: Claim, run_id: int, path: str) -> Publish:
    paths = [settings.READROOM_HOME / path]
    try:
        result = score_paths(Run.objects.get(pk=run_id), paths, ReadOptions(), claim.progress)
    except Refusal:
        discard_uploads(paths)
        raise

    def publish() -> dict[str, Any]:
        transaction.on_commit(lambda: discard_uploads(paths))
        return result

    return publish
