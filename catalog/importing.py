"""An import's life: a preview, then reading the files, then suggesting for the new sentences."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from common.uploads import discard_uploads, stored_path
from corpus.formats.checks import printable
from corpus.formats.records import ReadOptions
from corpus.ingest import read_into_dataset
from corpus.inventory import recount
from corpus.models import Image, Import
from curation.labels.ready_labels import prepare_ready_labels
from curation.refresh_requests import REFRESH
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish

PREVIEW, IMPORT = "preview-import", "import"


def in_import_folder(name: str) -> Path:
    root = settings.READROOM_IMPORT_DIR
    if "\0" in name or len(name) > 1000 or ".." in Path(name).parts or Path(name).is_absolute():
        raise Refusal("Name a file or folder inside the import folder.")
    if not name.strip() or not os.path.exists(root / name):  # noqa: PTH110
        raise Refusal("The import folder has no such entry.")
    return root / name


def create_import(
    dataset: Dataset, paths: Sequence[Path], options: ReadOptions, **label_options: str
) -> Import:
    return dataset.imports.create(
        name=printable(", ".join(path.name for path in paths))[:255],
        paths=[stored_path(path) for path in paths],
        options=dataclasses.asdict(options),
        label_options=label_options,
    )


@transaction.atomic
def request_preview(source: Import, by: User, options: ReadOptions, **label_options: str) -> None:
    source = _not_started(source)
    source.options, source.label_options = dataclasses.asdict(options), label_options
    source.preview_job = send(create_job(PREVIEW, source.dataset, by, import_id=source.pk))
    source.save()


@transaction.atomic
def start_import(source: Import, by: User | None) -> tuple[Job, Job]:
    """The import's job, which the caller sends or runs, and the job that follows it."""
    _forget_previews(_not_started(source))
    source.job = create_job(IMPORT, source.dataset, by)
    source.save(update_fields=["job"])
    audit(by, source.dataset, "import started", source=source.pk)
    return source.job, create_job(REFRESH, source.dataset, by, after=source.job)


@transaction.atomic
def discard_import(source: Import) -> None:
    discard_files(source)
    _forget_previews(source)
    _not_started(source).delete()


def discard_files(source: Import) -> None:
    """Uploads hold what masking takes out, so they last only as long as they are needed."""
    paths = [*source.files, source.scratch]
    transaction.on_commit(lambda: discard_uploads(paths))


def _forget_previews(source: Import) -> None:
    """They quote reports, which would outlast a patient's removal there."""
    source.dataset.jobs.filter(kind=PREVIEW, params__import_id=source.pk).update(result={})


def _not_started(source: Import) -> Import:
    source = Import.objects.select_for_update(no_key=True).get(pk=source.pk)
    if source.job_id:
        raise Refusal("This import has already started.")
    if source.preview_job and source.preview_job.is_active:
        raise Refusal("The files are still being opened. Wait for the preview.")
    return source


def import_exams(claim: Claim) -> Publish:
    source = Import.objects.get(job=claim.job)
    if source.undo_job_id:
        raise Refusal("This import has been undone. Import the files anew.")
    try:
        read_into_dataset(claim, source)
        claim.progress("Counting")
    finally:  # A failed or cancelled import has added exams too.
        recount(source.dataset)
    publish_labels = prepare_ready_labels(claim, source)
    result: dict[str, Any] = {
        "exams": source.exams.count(),
        "reports": source.reports.count(),
        "images": source.images.count(),
        "rejected": source.rejections.count(),
        "warnings": _warnings(source),
    }

    def publish() -> dict[str, Any]:
        discard_files(source)
        return result | dict(publish_labels())

    return publish


def _warnings(source: Import) -> list[str]:
    images = source.images
    counts = {
        "of unknown view, and unused until sorted": images.filter(view=Image.View.UNKNOWN).count(),
        "also stored under another patient, which can leak across splits": (
            images.filter(is_shared=True).count()
        ),
        "marked BurnedInAnnotation: the pixels may show a name": (
            images.filter(has_burned_in_text=True).count()
        ),
    }
    return [f"{n:,} image{' is' if n == 1 else 's are'} {what}." for what, n in counts.items() if n]
