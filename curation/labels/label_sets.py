"""Building label sets, erasing exams from them, and deleting them."""

import shutil
import uuid
from collections.abc import Collection
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import ProtectedError

from accounts.access import roles_of
from accounts.audit import audit
from accounts.models import Dataset, Role, User
from common.bulk import integer_columns
from common.refusal import Refusal
from corpus.inventory import adults_with_pa, inventory_of
from corpus.links import SPLITS, Links, load_links, places_in
from curation.figures import report_stamps
from curation.labels.attribute_bits import sentence_codes
from curation.labels.exam_details import save_codes
from curation.labels.label_counts import (
    count_labels,
    counts_by_split,
    store_counts,
    tally,
    totals_of,
)
from curation.labels.label_files import LabelFiles
from curation.labels.label_policy import INCLUDED, Labels, Outcome, apply_policy
from curation.labels.staleness import inputs_now
from curation.models import LabelSet
from curation.ontology.findings import Ontology
from curation.sentence_states import lock_tagging, save_report_stamps, tagging_of
from curation.suggestions.suggesting import read_what_is_stale
from curation.tagging.verdict_arrays import VerdictArrays, verdict_arrays
from curation.tagging.verdicts import find_verdicts
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job
from jobs.registry import Publish
from jobs.results import JobResult
from ml.manifest import MASKED

BUILD = "build-labels"
OPTIONS = ("policy", "trust", "uncertain", "mask_unknowns", "cohort")


class LabelSetBuilt(JobResult):
    label_set: int
    exams: int
    normal: int
    abnormal: int


def label_job(dataset: Dataset, by: User | None, after: Job | None = None, **options: Any) -> Job:
    return create_job(BUILD, dataset, by, after=after, **options)


@transaction.atomic
def request_label_set(dataset: Dataset, by: User, **options: Any) -> Job:
    """Send a build, unless one that will give the same labels is under way."""
    lock_tagging(dataset)
    wanted = _request_of(options)
    for job in dataset.jobs.filter(kind=BUILD, state__in=Job.ACTIVE):
        if _request_of(job.params) == wanted and not _is_overtaken(job):
            return job
    return send(label_job(dataset, by, **options))


def _request_of(options: dict[str, Any]) -> list[object]:
    """With the defaults filled in."""
    label_set = LabelSet(**options)
    return [getattr(label_set, name) for name in (*OPTIONS, "name", "notes")]


def _is_overtaken(job: Job) -> bool:
    """Whether someone has decided something since the build began, which it may lack."""
    if job.state != Job.State.RUNNING:
        return False
    tags = job.dataset.tags.filter(created_at__gt=job.started_at)
    return tags.exists() or job.dataset.rules.filter(decided_at__gt=job.started_at).exists()


def build_label_set(claim: Claim, **options: Any) -> Publish:
    dataset = claim.dataset
    ontology = Ontology(dataset)
    label_set = LabelSet(dataset=dataset, job=claim.job, folder_name=uuid.uuid4().hex, **options)
    label_set.findings = [{"key": finding.key, "name": finding.name} for finding in ontology.live]
    inputs = inputs_now(label_set, ontology)
    claim.progress("Linking exams and sentences")
    revision = inventory_of(dataset).revision
    links = load_links(dataset)
    if not len(links.sentence_ids):
        raise Refusal("This dataset has no report text to make labels from. Import reports first.")
    inputs.reports = int(links.report_ids.max())
    inputs.report_stamps = report_stamps(links)
    # After an upgrade, this is also where approved rules are matched again.
    read_what_is_stale(claim, ontology, links.sentence_ids)
    if inputs.sources is not None:
        inputs.suggestions_revision = tagging_of(dataset).suggestions_revision
    label_set.inputs = inputs.model_dump(mode="json")

    claim.progress("Turning sentences into labels")
    trusting = label_set.trust == LabelSet.Trust.SUGGESTIONS
    verdicts = verdict_arrays(
        find_verdicts(dataset, ontology, trust_suggestions=trusting),
        links.sentence_ids,
        [finding.key for finding in ontology.live],
    )
    write_label_set(label_set, links, verdicts, apply_policy(links.matrix, verdicts, label_set))
    save_codes(label_set.folder, sentence_codes(dataset, ontology, links.sentence_ids, verdicts))

    def publish() -> LabelSetBuilt:
        label_set.save()
        if inventory_of(dataset).revision != revision:
            # A patient who was removed meanwhile must not come back in this set.
            remaining = integer_columns(dataset.exams.values_list("pk"))[0]
            erase_from_label_set(label_set, np.setdiff1d(links.exam_ids, remaining).tolist())
        save_report_stamps(dataset, revision, inputs.report_stamps)
        audit(claim.job.created_by, dataset, "label set built", label_set=label_set.pk)
        totals = totals_of(label_set)
        return LabelSetBuilt(
            label_set=label_set.pk,
            exams=totals.exams,
            normal=totals.normal,
            abnormal=totals.abnormal,
        )

    return publish


def write_label_set(
    label_set: LabelSet, links: Links, verdicts: VerdictArrays, labels: Labels
) -> None:
    """Narrow it to its cohort, count it, and save its files. The caller saves its row."""
    if label_set.cohort == LabelSet.Cohort.ADULT_PA:
        inside = adults_with_pa(label_set.dataset.exams.all()).values_list("pk", flat=True)
        outside = ~np.isin(links.exam_ids, np.fromiter(inside.iterator(50_000), np.int64))
        labels.outcomes[outside] = Outcome.OUTSIDE_COHORT
        labels.labels[outside] = MASKED
    store_counts(label_set, count_labels(links, verdicts, labels, label_set))
    files = LabelFiles(
        links.exam_ids,
        links.report_ids,
        links.splits,
        **vars(labels),
        sentence_ids=links.sentence_ids,
        **vars(verdicts),
    )
    files.save(label_set.folder)


def includes_any(label_set: LabelSet, exam_ids: Collection[int]) -> bool:
    files = LabelFiles.load(label_set.folder)
    rows, _ = places_in(files.exam_ids, np.fromiter(exam_ids, np.int64))
    return bool(np.isin(files.outcomes[rows], INCLUDED).any())


def erase_from_label_set(label_set: LabelSet, exam_ids: Collection[int]) -> None:
    files = LabelFiles.load(label_set.folder)
    rows, _ = places_in(files.exam_ids, np.fromiter(exam_ids, np.int64))
    if not len(rows):
        return
    for name, blank in (("labels", MASKED), ("outcomes", Outcome.REMOVED), ("report_ids", 0)):
        setattr(files, name, np.array(getattr(files, name)))
        getattr(files, name)[rows] = blank
    files.save(label_set.folder)
    left = Labels(files.outcomes, files.labels)
    counts = {
        split: tally(left, files.splits == SPLITS.index(split), old.labels_on, old.exams_on)
        for split, old in counts_by_split(label_set).items()
    }
    store_counts(label_set, counts)
    label_set.save(update_fields=["counts"])


def why_not_deleted(label_set: LabelSet, by: User) -> str:
    if run := label_set.runs.first():
        return f"{run} was trained on this label set. Delete that run first."
    if cohort := label_set.cohorts.first():
        return f"The cohort {cohort} selects by this label set. Delete that cohort first."
    if validation := label_set.validations.first():
        return f"{validation} has this label set as its reference. Delete that validation first."
    if label_set.is_marked_current:
        return (
            "This label set is marked as current. To delete it, an admin first takes the mark away."
        )
    is_admin = Role.ADMIN in roles_of(by, label_set.dataset)
    if not is_admin and label_set.job.created_by_id != by.pk:
        return "Only an admin, or whoever built it, can delete a label set."
    return ""


@transaction.atomic
def delete_unused(label_set: LabelSet, by: User) -> None:
    """Tags and rules stay, so the labels can be built again."""
    stored = LabelSet.objects.select_for_update().filter(pk=label_set.pk).first()
    if stored is None:
        return
    if cause := why_not_deleted(stored, by):
        raise Refusal(cause)
    audit(by, label_set.dataset, "label set deleted", label_set=label_set.pk)
    try:
        delete_label_set(label_set)
    except ProtectedError:
        raise Refusal("Something still uses this label set, so it stays.") from None


def delete_label_set(label_set: LabelSet) -> None:
    folder = label_set.folder
    label_set.delete()
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))
