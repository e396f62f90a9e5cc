"""Scoring files that are in no dataset."""

import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings

from common.refusal import Refusal
from corpus.formats.archives import unpacked
from corpus.formats.layouts import open_source
from corpus.formats.records import FRONTAL, ReadOptions, Rejected
from corpus.images import VIEWS
from corpus.ingest import checked_records, inspect_image
from corpus.models import Image
from jobs.claims import Claim, Watcher
from jobs.registry import Publish
from training.models import Run
from training.scoring import score_images

PREDICT = "predict"


def score_paths(run: Run, paths: list[Path], progress: Watcher) -> dict[str, Any]:
    # Dates play no part in a score, so their order need not be asked about.
    options = ReadOptions(date_order="mdy")
    exams: dict[str, dict[str, Image]] = {}
    rejected: list[Rejected] = []
    with tempfile.TemporaryDirectory(prefix="scoring-", dir=settings.READROOM_HOME) as scratch:
        sources = [open_source(path, options) for path in unpacked(paths, Path(scratch))]
        size = max(1, sum(source.size for source in sources))
        for record in checked_records(record for source in sources for record in source.records):
            progress("Reading exams", min(1, len(exams) / size))
            if isinstance(record, Rejected):
                rejected.append(record)
                continue
            images: dict[str, Image] = {}
            for outcome in (inspect_image(image) for image in record.images if image.view in VIEWS):
                if isinstance(outcome, Rejected):
                    rejected.append(outcome)
                else:
                    images.setdefault(outcome.view, outcome)
            if FRONTAL in images:
                exams[record.exam_id] = images
            else:
                rejected.append(Rejected(record.item, "the exam has no frontal image"))
        if not exams:
            cause = f" {rejected[0].item}: {rejected[0].cause}." if rejected else ""
            raise Refusal(f"No exam has a frontal image that can be read.{cause}")
        probabilities = score_images(run, list(exams.values()), progress).probabilities
    names = [finding["name"] for finding in run.label_set.findings]
    return {
        "predictions": {
            exam: dict(zip(names, row, strict=True))
            for exam, row in zip(exams, probabilities.tolist(), strict=True)
        },
        "rejected": [vars(each) for each in rejected],
    }


def score_upload(claim: Claim, run_id: int, path: str) -> Publish:
    result = score_paths(
        Run.objects.get(pk=run_id), [settings.READROOM_HOME / path], claim.progress
    )
    return lambda: result
