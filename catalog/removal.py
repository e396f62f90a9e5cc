"""Removing a patient: the one exception to "immutable" and "append-only"."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Q
from pydantic import BaseModel

from accounts.audit import audit
from accounts.models import Dataset, User
from catalog import leftovers
from catalog.upkeep import UPKEEP
from common.refusal import Refusal
from corpus import deleting, removed
from corpus.deliveries import deliveries_of
from corpus.identity import patient_key, pseudonym_of
from corpus.images import delete_viewer_files
from corpus.inventory import begin_change, recount
from corpus.joining import keys_of
from corpus.models import Image, KeptSentence, Patient, Removal, Report
from curation.cohorts.members import erase_from_cohorts
from curation.erasing import erase_sentences
from curation.labels.label_sets import erase_from_label_set, includes_any
from curation.refresh_requests import REFRESH
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish
from jobs.results import JobResult
from review.models import Study
from review.studies import erase_cases
from training.erasing import erase_from_run, erase_from_training, used_any
from validation.reports.erasing import erase_from_validations, validations_with
from validation.scores.erasing import erase_from_models

REMOVE = "remove-patient"


class Uses(BaseModel):
    """The ids of what has used a patient."""

    label_sets: list[int]
    runs: list[int]
    studies: list[int]
    validations: list[int] = []

    def with_those_of(self, other: "Uses") -> "Uses":
        return Uses(
            label_sets=sorted({*self.label_sets, *other.label_sets}, reverse=True),
            runs=sorted({*self.runs, *other.runs}, reverse=True),
            studies=sorted({*self.studies, *other.studies}, reverse=True),
            validations=sorted({*self.validations, *other.validations}, reverse=True),
        )


class RemovalResult(Uses, JobResult):
    exams: int
    reports: int  # with their earlier versions
    images: int
    sentences: int
    files_left: int  # images that are read in place
    imports_discarded: list[int] = []


def find_patient(dataset: Dataset, typed: str) -> Patient:
    """By the source's patient id, a pseudonym, or the id of one of their exams."""
    by_id = dataset.patients.filter(pseudonym__in=[pseudonym_of(patient_key(typed, "")), typed])
    by_exam = dataset.patients.filter(exams__dataset=dataset, exams__source_id=typed)
    found = {*by_id, *by_exam}
    if len(found) > 1:
        raise Refusal(
            "That is one patient's id and another's exam id. Open an exam, and start there."
        )
    if found:
        return found.pop()
    if removal_id := removed.RemovedIds(dataset).removal_of_id(typed):
        job = dataset.removals.get(pk=removal_id).job_id
        raise Refusal(f"That patient has been removed already: see removal {job} below.")
    raise Refusal("This dataset has no patient or exam with that id.")


def uses_of(patient: Patient) -> Uses:
    dataset, exams = patient.dataset, _exam_ids(patient)
    studies = dataset.studies.filter(cases__exam__in=exams).distinct()
    return Uses(
        label_sets=[each.pk for each in dataset.label_sets.all() if includes_any(each, exams)],
        runs=[run.pk for run in dataset.runs.all() if used_any(run, exams)],
        studies=list(studies.values_list("pk", flat=True)),
        validations=[each.pk for each in validations_with(dataset, exams)],
    )


@transaction.atomic
def request_removal(patient: Patient, by: User) -> Job:
    dataset = Dataset.objects.select_for_update(no_key=True).get(pk=patient.dataset_id)
    active = dataset.jobs.filter(state__in=Job.ACTIVE)
    if under_way := active.filter(kind=REMOVE, params__patient_id=patient.pk).first():
        return under_way
    _require_no_open_study(dataset, _exam_ids(patient))
    if busy := active.exclude(kind__in=[*UPKEEP, REMOVE]).last():
        raise Refusal(
            f"Job {busy.pk} ({busy.title}) may be using this patient. Wait, or cancel it."
        )
    uses = uses_of(patient).model_dump()
    job = send(create_job(REMOVE, dataset, by, patient_id=patient.pk, uses=uses))
    create_job(REFRESH, dataset, by, after=job)
    return job


def remove_patient(claim: Claim, patient_id: int, uses: dict[str, list[int]]) -> Publish:
    """It runs alone, so no other job can write back what it had read of the patient.

    Each step may be done again, so a job that is killed halfway can start anew.
    """
    dataset = claim.dataset
    removal = dataset.removals.filter(job=claim.job).first()
    if removal is None:
        patient = _still_there(dataset, patient_id)
        exams = _exam_ids(patient)
        _require_no_open_study(dataset, exams)
        # An earlier attempt may have erased some uses, and others may have come since it was asked.
        used = Uses.model_validate(uses).with_those_of(uses_of(patient))
        # Files first, so that the transaction stays short.
        claim.progress("Erasing from label sets, cohorts, models and validations")
        for label_set in dataset.label_sets.all():
            erase_from_label_set(label_set, exams)
        erase_from_cohorts(dataset, exams)
        for run in dataset.runs.filter(job__state=Job.State.DONE):
            erase_from_run(run, exams)
        erase_from_models(dataset, exams)
        erase_from_validations(dataset, exams)
        with claim.writing():
            removal = _remove(claim.job, patient_id, used)

    claim.progress("Erasing from imports, jobs and caches")
    recount(dataset)
    leftovers.erase_leftovers(claim)
    return lambda: RemovalResult.model_validate(removal.result)


def _remove(job: Job, patient_id: int, uses: Uses) -> Removal:
    dataset = job.dataset
    begin_change(dataset)
    patient = _still_there(dataset, patient_id)
    exams = _exam_ids(patient)
    _require_no_open_study(dataset, exams)
    deliveries = [d for own in deliveries_of(exams).values() for d in own if not d.is_refused]
    keys = keys_of(deliveries)
    erase_from_training(patient, keys)
    source_ids = list(patient.exams.values_list("source_id", flat=True))
    for study in dataset.studies.filter(Q(pk__in=uses.studies) | ~Q(listed=[])):
        erase_cases(study, job.created_by, exams, source_ids)

    digests = [removed.patient_digest(patient.pseudonym), *map(removed.exam_digest, sorted(keys))]
    # An exam is its own patient until its patient's id is known.
    pseudonyms = {patient.pseudonym, *(pseudonym_of(patient_key("", key)) for key in keys)}
    reports = list(Report.objects.filter(exam__in=exams).values_list("pk", flat=True))
    sentences, patterns = _delete_reports(dataset, reports, pseudonyms)
    digests += map(removed.removed_sentence_digest, sentences)
    digests += map(removed.pattern_digest, patterns)
    images = list(Image.objects.filter(exam__in=exams))
    for image in images:
        delete_viewer_files(image)
    deleting.delete_images(dataset, images)
    deleting.delete_exams(dataset, exams)
    deleting.delete_refused_deliveries(dataset, patient.pseudonym)
    leftovers.hide_emptied_imports(dataset, {delivery.source_id for delivery in deliveries})

    result = RemovalResult(
        exams=len(exams),
        reports=len(reports),
        images=len(images),
        sentences=len(sentences),
        files_left=sum(not image.is_copy for image in images),
        imports_discarded=leftovers.discard_unread_files(dataset),
        **uses.model_dump(),
    ).model_dump()
    audit(job.created_by, dataset, "patient removed", **result)
    return dataset.removals.create(job=job, digests=digests, result=result)


def _delete_reports(
    dataset: Dataset, ids: list[int], pseudonyms: set[str]
) -> tuple[list[str], list[str]]:
    """Returns the digests of the sentences that only they had, and the rules' erased patterns."""
    only_theirs = dict(deleting.delete_reports(dataset, ids).values_list("pk", "digest"))
    kept = KeptSentence.objects.filter(pseudonym__in=pseudonyms, sentence__dataset=dataset)
    outlived = dataset.sentences.filter(pk__in=kept.values("sentence"), occurrences=None)
    only_theirs.update(outlived.values_list("pk", "digest"))
    kept.delete()
    patterns = erase_sentences(dataset, list(only_theirs))
    dataset.sentences.filter(pk__in=only_theirs).delete()
    return list(only_theirs.values()), patterns


def _still_there(dataset: Dataset, patient_id: int) -> Patient:
    patient = dataset.patients.filter(pk=patient_id).first()
    if patient is None:
        raise Refusal("This patient has already been removed.")
    return patient


def _exam_ids(patient: Patient) -> list[int]:
    return list(patient.exams.values_list("pk", flat=True))


def _require_no_open_study(dataset: Dataset, exams: Collection[int]) -> None:
    if study := dataset.studies.filter(state=Study.State.OPEN, cases__exam__in=exams).first():
        raise Refusal(f"Readers are grading this patient in {study}. Close that study first.")
