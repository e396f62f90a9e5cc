"""Taking an import back, while nothing depends on it."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from accounts.audit import audit
from accounts.models import User
from catalog.importing import discard_files
from common.refusal import Refusal
from corpus import deleting
from corpus.inventory import begin_change, recount
from corpus.models import Completion, Exam, Image, Import, Report
from curation.labels.label_sets import delete_label_set
from curation.models import LabelSet
from curation.refresh_requests import REFRESH
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job, Queue
from jobs.registry import Publish

UNDO = "undo-import"
BATCH_SIZE = 200


def why_not_undone(source: Import) -> str:
    if source.job is None or source.job.is_active or source.undo_job_id:
        return "Only an import that has ended can be undone, and only once."
    if source.used_by:
        return f"It cannot be undone, because {source.used_by} depends on it."
    touched = (
        *(
            model.objects.filter(exam__added_by=source, added_by__gt=source.pk)
            for model in (Report, Image)
        ),
        Report.objects.filter(added_by__gt=source.pk, exam__reports__added_by=source),
    )
    later = [rows.values_list("added_by", flat=True).first() for rows in touched]
    completed = Completion.objects.filter(exam__added_by=source).exclude(source=source)
    later.append(completed.values_list("source", flat=True).first())
    if number := next(filter(None, later), None):
        return f"Import {number} added to its exams. Undo that one first."
    return ""


@transaction.atomic
def request_undo(source: Import, by: User) -> Job:
    source = Import.objects.select_for_update(no_key=True).get(pk=source.pk)
    if cause := why_not_undone(source):
        raise Refusal(cause)
    busy = source.dataset.jobs.filter(state__in=Job.ACTIVE, queue=Queue.CPU).exclude(kind=REFRESH)
    if job := busy.first():
        raise Refusal(f"Wait for job {job.pk}, which may be using these exams: {job.title}.")
    for label_set in LabelSet.objects.filter(job=source.job):
        delete_label_set(label_set)
    source.undo_job = send(create_job(UNDO, source.dataset, by, import_id=source.pk))
    source.save(update_fields=["undo_job"])
    create_job(REFRESH, source.dataset, by, after=source.undo_job)
    audit(by, source.dataset, "import undone", source=source.pk)
    return source.undo_job


def undo_import(claim: Claim, import_id: int) -> Publish:
    source, dataset = Import.objects.get(pk=import_id), claim.dataset

    def in_batches(rows: QuerySet[Any]) -> Iterator[list[int]]:
        total, done = rows.count(), 0
        while ids := list(rows.order_by("-pk").values_list("pk", flat=True)[:BATCH_SIZE]):
            claim.progress(f"Removing {rows.model._meta.verbose_name_plural}", done / total)
            yield ids
            done += len(ids)

    for ids in in_batches(source.reports.all()):
        with claim.writing():
            # A tagged sentence stays, so that no radiologist's work is lost.
            deleting.delete_reports(dataset, ids).filter(tags=None).delete()
    for ids in in_batches(source.images.all()):
        with claim.writing():
            deleting.delete_images(dataset, ids)
    for ids in in_batches(source.exams.all()):
        with claim.writing():
            deleting.delete_exams(dataset, ids)
    for ids in in_batches(source.completions.all()):
        with claim.writing():
            begin_change(dataset)
            for completion in source.completions.filter(pk__in=ids).order_by("-pk"):
                _restore(completion)
    recount(dataset)

    def publish() -> dict[str, Any]:
        source.rejections.all().delete()
        source.ready_labels.all().delete()
        discard_files(source)
        return {}

    return publish


def _restore(completion: Completion) -> None:
    exam, before = completion.exam, dict(completion.before)
    patients = exam.dataset.patients
    patient, _ = patients.get_or_create(
        pseudonym=before.pop("pseudonym"), defaults={"split": before.pop("split")}
    )
    Exam.objects.filter(pk=exam.pk).update(patient=patient, **before)
    patients.filter(pk=exam.patient_id, exams=None).delete()
    completion.delete()
