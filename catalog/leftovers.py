"""Where a removed patient could stay besides their own rows: uploads, messages and stray files."""

import contextlib
from collections.abc import Collection
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from more_itertools import chunked

from accounts.models import Dataset
from catalog import importing
from catalog.fetching.requesting import FETCH
from catalog.import_results import FOR_EXAMPLE
from common.uploads import discard_uploads, stored_path
from corpus.deleting import files_in_use
from corpus.formats.records import Rejected
from corpus.links import links_folder
from corpus.models import IMAGE_COPIES, Import, Rejection
from corpus.removed import RemovedIds
from jobs.claims import Claim, cancel_orphans
from jobs.models import Job, LogLine
from validation.scores.erasing import erase_from_score_imports

IMPORTING = (importing.IMPORT, FETCH)
ERASED = "This message named a removed patient, and was erased."
# Rewriting a larger database would keep everyone from saving for too long.
LARGEST_REWRITTEN_BYTES = 256 * 2**20


def imports_with_unread_files(dataset: Dataset) -> QuerySet[Import]:
    """Previews, and stopped imports of uploads. There is no telling whom their files hold."""
    stopped = dataset.imports.filter(
        job__state__in=[Job.State.FAILED, Job.State.CANCELLED], undo_job=None
    )
    uploaded = [each.pk for each in stopped if each.is_uploaded]
    return dataset.imports.filter(Q(job=None) | Q(pk__in=uploaded)).order_by("pk")


def discard_unread_files(dataset: Dataset) -> list[int]:
    """Call it in a transaction. Returns the ids of the imports that they belonged to."""
    previewing = dataset.jobs.filter(kind=importing.PREVIEW, state__in=Job.ACTIVE)
    previewing.update(state=Job.State.CANCELLED, claim=None, finished_at=Now())
    cancel_orphans()
    discarded = []
    for source in imports_with_unread_files(dataset).select_for_update(no_key=True):
        discarded.append(source.pk)
        # Now and not on commit, since a kill in between would leave files that no row names.
        discard_uploads([*source.files, source.scratch])
        if source.job_id:
            Import.objects.filter(pk=source.pk).update(paths=[])
        else:
            importing.delete_unstarted(source)
    return discarded


def hide_emptied_imports(dataset: Dataset, ids: Collection[int]) -> None:
    """Files that held one patient alone may bear their name, which Readroom does not know."""
    emptied = dataset.imports.filter(pk__in=ids).exclude(job__state__in=Job.ACTIVE)
    for source in emptied:
        if not source.exams.exists() and not source.deliveries.exists():
            importing.hide_name(source)


def erase_leftovers(claim: Claim) -> None:
    """Of every removed patient of the dataset, once their rows have gone."""
    dataset = claim.dataset
    removed = RemovedIds(dataset)
    for source in dataset.imports.exclude(job=None).exclude(job__state__in=Job.ACTIVE):
        discard_uploads([*source.files, source.scratch])
        importing.hide_removed_names(source, removed)
    _erase_from_rejections(claim, removed)
    erase_from_score_imports(dataset, removed)
    _erase_from_jobs(dataset, removed)
    for cached in links_folder(dataset).glob("*.npz"):
        cached.unlink(missing_ok=True)
    _delete_stray_copies()
    _erase_from_sqlite_files()


def _erase_from_rejections(claim: Claim, removed: RemovedIds) -> None:
    rows = Rejection.objects.filter(source__dataset=claim.dataset).values_list(
        "pk", "item", "cause"
    )
    erased = []
    for pk, item, cause in rows.iterator():
        claim.stop_if_lost()
        shown = removed.without_ids(Rejected(item, cause))
        if shown != Rejected(item, cause):
            erased.append(Rejection(pk=pk, item=shown.item, cause=shown.cause))
    Rejection.objects.bulk_update(erased, ["item", "cause"], batch_size=500)


def _erase_from_jobs(dataset: Dataset, removed: RemovedIds) -> None:
    ended = dataset.jobs.exclude(state__in=Job.ACTIVE)
    for job in ended.filter(params__has_key="path").exclude(params__path=""):
        discard_uploads([settings.READROOM_HOME / job.params["path"]])
        path = Path(job.params["path"])
        if removed.named_in(path.name):
            job.params["path"] = str(path.with_name("erased"))
            job.save(update_fields=["params"])
    for job in ended.filter(kind__in=IMPORTING, result__has_key="warnings"):
        job.result["warnings"] = [
            _without_example(each, removed) for each in job.result["warnings"]
        ]
        job.save(update_fields=["result"])
    errors = ended.exclude(error="").values_list("pk", "error")
    ended.filter(pk__in=[pk for pk, text in errors if removed.quoted_in(text)]).update(error=ERASED)
    log = LogLine.objects.filter(job__dataset=dataset)
    lines = log.values_list("pk", "text")
    log.filter(pk__in=[pk for pk, text in lines if removed.quoted_in(text)]).update(text=ERASED)


def _without_example(warning: str, removed: RemovedIds) -> str:
    general, _, example = warning.partition(FOR_EXAMPLE)
    return general if removed.named_in(example) else warning


def _delete_stray_copies() -> None:
    """An import copies images before it stores their rows, and may be stopped in between."""
    importing_now = Job.objects.filter(kind__in=IMPORTING, state=Job.State.RUNNING)
    started = importing_now.values_list("created_at", flat=True)
    before = min(started, default=timezone.now()).timestamp()
    for files in chunked((settings.READROOM_HOME / IMAGE_COPIES).glob("*/*"), 5000):
        needed = files_in_use(file.name for file in files)
        for file in files:
            with contextlib.suppress(FileNotFoundError):
                if (file.name, stored_path(file)) not in needed and file.stat().st_mtime < before:
                    file.unlink()


def _erase_from_sqlite_files() -> None:
    """SQLite zeroes what it deletes, but its log still holds the pages as they were."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        # Moving rows between pages can leave copies of them in the pages' unused parts.
        if Path(connection.settings_dict["NAME"]).stat().st_size <= LARGEST_REWRITTEN_BYTES:
            cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
