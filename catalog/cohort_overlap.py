"""Which of a cohort's patients each run has seen. Testing a run on them flatters it."""

from dataclasses import dataclass

import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import DatasetRequest, requires
from common.bulk import integer_columns
from corpus.links import Ids
from corpus.models import Split
from curation.cohorts.members import exam_ids, splits_of
from curation.cohorts.models import Cohort
from curation.cohorts.permissions import SEE_OVERLAP_WITH_RUNS
from jobs.models import Job
from ml.manifest import MASKED
from training.models import Run

RUNS_COMPARED = 10


@dataclass
class Overlap:
    """Counts of patients. Any exam of theirs counts, whether it is in the cohort or not."""

    run: Run
    trained_on: int
    tuned_on: int  # in its validation split, which chose its weights and thresholds


def overlaps_of(cohort: Cohort) -> list[Overlap]:
    """Of the newest finished runs, those that have seen any."""
    runs = cohort.dataset.runs.filter(job__state=Job.State.DONE).order_by("-pk")[:RUNS_COMPARED]
    if splits_of(cohort) <= {Split.TEST} or not runs:
        return []
    exams, patients = integer_columns(cohort.dataset.exams.values_list("pk", "patient_id"))
    is_theirs = np.isin(patients, patients[np.isin(exams, exam_ids(cohort))])
    exams, patients = exams[is_theirs], patients[is_theirs]
    overlaps = []
    for run in runs:
        counts = [len(np.unique(patients[np.isin(exams, seen)])) for seen in _exams_seen_by(run)]
        if any(counts):
            overlaps.append(Overlap(run, *counts))
    return overlaps


def _exams_seen_by(run: Run) -> list[Ids]:
    # Not the whole manifest, whose images' keys would take hundreds of megabytes.
    with np.load(run.folder.manifest) as manifest:
        is_labelled = manifest["labels"].max(axis=1) > MASKED
        ids, splits = manifest["exam_ids"][is_labelled], manifest["splits"][is_labelled]
    return [ids[splits == split.encode()] for split in (Split.TRAIN, Split.VALIDATION)]


@requires(SEE_OVERLAP_WITH_RUNS)
def overlap_note(request: DatasetRequest, cohort_id: int) -> HttpResponse:
    """The cohort's page asks for it afterwards, since millions of exams take seconds."""
    cohort = get_object_or_404(request.dataset.cohorts, pk=cohort_id)
    overlaps = overlaps_of(cohort) if cohort.is_selected else []
    context = {"cohort": cohort, "overlaps": overlaps, "runs_compared": RUNS_COMPARED}
    return render(request, "cohorts/overlap.html", context)
