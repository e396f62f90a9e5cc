"""Taking an import back, while nothing depends on it."""

from django.db import transaction

from accounts.audit import audit
from accounts.models import User
from catalog.dependants import blockers_of, used_by
from catalog.importing import discard_files
from catalog.upkeep import UPKEEP
from common.refusal import Refusal
from corpus.inventory import recount
from corpus.models import Import
from corpus.taking_back import take_back_own_exams, take_back_shared_exams
from curation.labels.label_sets import delete_label_set
from curation.models import LabelSet
from curation.refresh_requests import REFRESH
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job, Queue
from jobs.registry import Publish
from jobs.results import JobResult
from training.erasing import erase_unused_images

UNDO = "undo-import"
BATCH_SIZE = 200


def why_not_undone(source: Import) -> str:
    if source.undo_job_id:
        return "This import has been undone already."
    if source.job is None or source.job.is_active:
        return "Only an import that has ended can be undone."
    return _why_blocked(source)


def _why_blocked(source: Import) -> str:
    blockers = blockers_of(source)
    if not blockers:
        return ""
    first, *others = blockers
    cause = f"It cannot be undone, because {first} depends on it."
    if others:
        cause += f" So does each of these: {', '.join(others)}."
    return f"{cause} What nothing else uses can be deleted on its own page."


@transaction.atomic
def request_undo(source: Import, by: User) -> Job:
    source = Import.objects.select_for_update(no_key=True).get(pk=source.pk)
    if cause := why_not_undone(source):
        raise Refusal(cause)
    busy = source.dataset.jobs.filter(state__in=Job.ACTIVE, queue=Queue.CPU)
    if job := busy.exclude(kind__in=UPKEEP).first():
        raise Refusal(f"Wait for job {job.pk}, which may be using these exams: {job.title}.")
    _give_up_label_set(source)
    source.undo_job = send(create_job(UNDO, source.dataset, by, import_id=source.pk))
    source.save(update_fields=["undo_job"])
    create_job(REFRESH, source.dataset, by, after=source.undo_job)
    audit(by, source.dataset, "import undone", source=source.pk)
    return source.undo_job


def _give_up_label_set(source: Import) -> None:
    """The one that its table of labels became. A later import of the same labels inherits it."""
    label_set = LabelSet.objects.filter(job=source.job).first()
    if label_set is None:
        return
    others = source.dataset.imports.filter(undo_job=None).exclude(pk=source.pk)
    if heir := others.filter(job__result__label_set=label_set.pk).order_by("job").first():
        LabelSet.objects.filter(pk=label_set.pk).update(job=heir.job)
    else:
        delete_label_set(label_set)


def undo_import(claim: Claim, import_id: int) -> Publish:
    source = Import.objects.get(pk=import_id)
    # This job may have been cancelled, and retried after the rest of the exams were put to use.
    if cause := _why_blocked(source):
        raise Refusal(cause)
    in_use = used_by(source.dataset, undoing=True)
    shared = source.deliveries.order_by().values_list("exam", flat=True)
    own = source.exams.order_by("-pk").values_list("pk", flat=True)
    try:
        for step, exams, take_back in (
            ("Restoring exams that other imports brought too", shared, take_back_shared_exams),
            ("Removing exams", own, take_back_own_exams),
        ):
            total, done = exams.count(), 0
            while ids := list(exams[:BATCH_SIZE]):
                claim.progress(step, min(1, done / total))
                with claim.writing():
                    take_back(source, set(ids), in_use)
                done += len(ids)
    finally:  # A cancelled undo has removed exams too.
        recount(source.dataset)
        erase_unused_images()

    def publish() -> JobResult:
        source.rejections.all().delete()
        source.ready_labels.all().delete()
        discard_files(source)
        return JobResult()

    return publish
