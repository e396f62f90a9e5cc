"""Removing a patient: the one exception to "immutable" and "append-only"."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Q

from accounts.audit import audit
from accounts.models import Dataset, User
from common.refusal import Refusal
from corpus import deleting
from corpus.identity import patient_key, pseudonym_of
from corpus.inventory import recount
from corpus.links import links_folder
from corpus.models import Image, Patient, Rejection, Report
from curation.labels.label_sets import erase_from_label_set, includes_any
from curation.models import Tag
from curation.refresh_requests import REFRESH
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish
from ml.cache import KEY, erase_images
from review.models import Study
from review.studies import erase_cases
from training.erasing import erase_from_run, used_any
from training.heat_maps import EXPLAIN
from training.manifests import cache_root

REMOVE = "remove-patient"


def find_patient(dataset: Dataset, typed: str) -> Patient:
    """By the source's patient id, a pseudonym, or the id of one of their exams."""
    by_id = dataset.patients.filter(pseudonym__in=[pseudonym_of(patient_key(typed, "")), typed])
    by_exam = dataset.patients.filter(exams__dataset=dataset, exams__source_id=typed)
    found = {*by_id, *by_exam}
    if len(found) > 1:
        raise Refusal(
            "That is one patient's id and another's exam id. Open an exam, and start there."
        )
    if not found:
        raise Refusal("This dataset has no patient or exam with that id.")
    return found.pop()


def uses_of(patient: Patient) -> dict[str, list[int]]:
    dataset, exams = patient.dataset, _exam_ids(patient)
    studies = dataset.studies.filter(cases__exam__in=exams).distinct()
    return {
        "label_sets": [each.pk for each in dataset.label_sets.all() if includes_any(each, exams)],
        "runs": [run.pk for run in dataset.runs.all() if used_any(run, exams)],
        "studies": list(studies.values_list("pk", flat=True)),
    }


@transaction.atomic
def request_removal(patient: Patient, by: User) -> Job:
    dataset = patient.dataset
    _require_no_open_study(dataset, _exam_ids(patient))
    if busy := dataset.jobs.filter(state__in=Job.ACTIVE).exclude(kind=REFRESH).last():
        raise Refusal(
            f"Job {busy.pk} ({busy.title}) may be using this patient. Wait, or cancel it."
        )
    job = send(create_job(REMOVE, dataset, by, patient_id=patient.pk, uses=uses_of(patient)))
    create_job(REFRESH, dataset, by, after=job)
    return job


def remove_patient(claim: Claim, patient_id: int, uses: dict[str, list[int]]) -> Publish:
    """Files first and rows last, so that a job that is killed halfway can start again."""
    dataset, by = claim.dataset, claim.job.created_by
    patient = dataset.patients.filter(pk=patient_id).first()
    if patient is None:
        raise Refusal("This patient has already been removed.")
    exams = _exam_ids(patient)
    _require_no_open_study(dataset, exams)
    claim.progress("Erasing from label sets, runs and caches")
    for label_set in dataset.label_sets.all():
        erase_from_label_set(label_set, exams)
    for run in dataset.runs.all():
        erase_from_run(run, exams)
    images = list(Image.objects.filter(exam__in=exams))
    # Another exam's copy of the same file is resized again when a run needs it.
    erase_images(cache_root(), np.array([image.sha256 for image in images], KEY))

    def publish() -> dict[str, Any]:
        _require_no_open_study(dataset, exams)
        source_ids = list(patient.exams.values_list("source_id", flat=True))
        for study in dataset.studies.filter(Q(pk__in=uses["studies"]) | ~Q(listed=[])):
            erase_cases(study, by, exams, source_ids)
        reports = list(Report.objects.filter(exam__in=exams).values_list("pk", flat=True))
        only_theirs = list(deleting.delete_reports(dataset, reports).values_list("pk", flat=True))
        Tag.objects.filter(sentence__in=only_theirs).delete()
        dataset.sentences.filter(pk__in=only_theirs).delete()
        deleting.delete_images(dataset, [image.pk for image in images])
        deleting.delete_exams(dataset, exams)
        dataset.jobs.filter(kind=EXPLAIN, params__exam_id__in=exams).delete()
        _forget_rejections(dataset, source_ids)
        for cached in links_folder(dataset).glob("*.npz"):
            cached.unlink(missing_ok=True)
        result = {
            **{"exams": len(exams), "reports": len(reports), "images": len(images)},
            **{"sentences": len(only_theirs), **uses},
            "files_left": sum(not image.is_copy for image in images),
        }
        audit(by, dataset, "patient removed", **result)
        transaction.on_commit(lambda: recount(dataset))
        return result

    return publish


def _exam_ids(patient: Patient) -> list[int]:
    return list(patient.exams.values_list("pk", flat=True))


def _require_no_open_study(dataset: Dataset, exams: Collection[int]) -> None:
    if study := dataset.studies.filter(state=Study.State.OPEN, cases__exam__in=exams).first():
        raise Refusal(f"Readers are grading this patient in {study}. Close that study first.")


def _forget_rejections(dataset: Dataset, source_ids: list[str]) -> None:
    for source_id in source_ids:
        naming = Rejection.objects.filter(source__dataset=dataset, item__contains=source_id)
        whole = re.compile(rf"(?<![^\W_])(?<!line )(?<!message ){re.escape(source_id)}(?![^\W_])")
        ids = [pk for pk, item in naming.values_list("pk", "item") if whole.search(item)]
        Rejection.objects.filter(pk__in=ids).update(item="an exam of a removed patient")
