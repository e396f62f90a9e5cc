"""An import's life: a preview, then reading the files, then suggesting for the new sentences."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.db import transaction

from accounts.audit import audit
from accounts.models import Dataset, User
from catalog.dependants import used_by
from catalog.import_results import ImportResult, result_of
from common.refusal import Refusal
from common.stale_forms import require_unchanged, version_of
from common.uploads import discard_uploads, stored_path
from corpus.formats.checks import printable
from corpus.formats.records import ReadOptions
from corpus.ingest import read_into_dataset
from corpus.inventory import recount
from corpus.models import Import
from corpus.removed import RemovedIds
from curation.labels.ready_labels import prepare_ready_labels
from curation.refresh_requests import REFRESH
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish

PREVIEW = "preview-import"
IMPORT = "import"
HIDDEN_NAME = "files that named a removed patient"


def in_import_folder(name: str) -> Path:
    root = settings.READROOM_IMPORT_DIR
    if "\0" in name or len(name) > 1000 or ".." in Path(name).parts or Path(name).is_absolute():
        raise Refusal("Name a file or folder inside the import folder.")
    if not name.strip() or not os.path.exists(root / name):  # noqa: PTH110
        raise Refusal("The import folder has no such entry.")
    return root / name


def create_import(
    dataset: Dataset,
    paths: Sequence[Path],
    options: ReadOptions,
    keep_non_chest: bool = False,
    **label_options: str,
) -> Import:
    return dataset.imports.create(
        name=printable(", ".join(path.name for path in paths))[:255],
        paths=[stored_path(path) for path in paths],
        options=dataclasses.asdict(options),
        label_options=label_options,
        keeps_non_chest=keep_non_chest,
    )


def preview_version(source: Import) -> str:
    """For a page left open, which must not start or change what someone has previewed since."""
    return version_of(source.preview_job_id)


@transaction.atomic
def request_preview(
    source: Import,
    by: User,
    options: ReadOptions,
    keep_non_chest: bool = False,
    seen: str | None = None,
    **label_options: str,
) -> None:
    source = _not_started(source, seen)
    _forget_previews(source)
    source.options = dataclasses.asdict(options)
    source.label_options = label_options
    source.keeps_non_chest = keep_non_chest
    source.preview_job = send(create_job(PREVIEW, source.dataset, by, import_id=source.pk))
    source.save()


@transaction.atomic
def start_import(source: Import, by: User | None, seen: str | None = None) -> tuple[Job, Job]:
    """The import's job, which the caller sends or runs, and the job that follows it."""
    _forget_previews(_not_started(source, seen))
    source.job = create_job(IMPORT, source.dataset, by)
    source.save(update_fields=["job"])
    audit(by, source.dataset, "import started", source=source.pk)
    return source.job, create_job(REFRESH, source.dataset, by, after=source.job)


@transaction.atomic
def discard_import(source: Import) -> None:
    delete_unstarted(_not_started(source))


def delete_unstarted(source: Import) -> None:
    discard_files(source)
    _forget_previews(source)
    source.delete()


def discard_files(source: Import) -> None:
    """Uploads hold what masking takes out, so they last only as long as they are needed."""
    paths = [*source.files, source.scratch]
    transaction.on_commit(lambda: discard_uploads(paths))


def hide_removed_names(source: Import, removed: RemovedIds) -> None:
    """A file or folder may be named after a patient or an exam."""
    # An upload's folder has a random name, in which an id could stand by chance.
    folders = [] if source.is_uploaded else source.paths
    if removed.named_in(source.name) or any(map(removed.quoted_in, folders)):
        hide_name(source)


def hide_name(source: Import) -> None:
    discard_files(source)
    Import.objects.filter(pk=source.pk).update(name=HIDDEN_NAME, paths=[])
    for label_set in source.dataset.label_sets.filter(inputs__source=source.name):
        label_set.inputs["source"] = HIDDEN_NAME
        label_set.save(update_fields=["inputs"])


def _forget_previews(source: Import) -> None:
    """They quote reports, which would outlast a patient's removal there."""
    source.dataset.jobs.filter(kind=PREVIEW, params__import_id=source.pk).update(result={})


def _not_started(shown: Import, seen: str | None = None) -> Import:
    source = Import.objects.select_for_update(no_key=True).filter(pk=shown.pk).first()
    if source is None:
        raise Refusal("This import was discarded.")
    if source.job_id:
        raise Refusal("This import has already started.")
    require_unchanged(seen, preview_version(source), "This preview")
    if source.preview_job and source.preview_job.is_active:
        raise Refusal("The files are still being opened. Wait for the preview.")
    return source


def why_not_resumed(job: Job) -> str:
    source = Import.objects.get(job=job)
    if source.undo_job_id:
        return "This import has been undone. Import the files anew."
    if not source.paths:
        return "This import's files were discarded when a patient was removed. Import them anew."
    return ""


def import_exams(claim: Claim) -> Publish:
    if cause := why_not_resumed(claim.job):
        raise Refusal(cause)
    source = Import.objects.get(job=claim.job)
    try:
        mappings = read_into_dataset(claim, source, lambda: used_by(source.dataset))
        claim.progress("Counting")
    finally:  # A failed or cancelled import has added exams too.
        recount(source.dataset)
    publish_labels = prepare_ready_labels(claim, source)
    result = result_of(source, mappings)

    def publish() -> ImportResult:
        discard_files(source)
        result.label_set = dict(publish_labels()).get("label_set")
        hide_removed_names(source, RemovedIds(source.dataset))
        return result

    return publish
