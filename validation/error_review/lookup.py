"""Finding what an address says is under review."""

from django.http import Http404
from django.shortcuts import get_object_or_404

from accounts.models import Dataset
from jobs.models import Job
from training.models import Run
from validation.error_review.models import Reviewed
from validation.reports.cells import Cell
from validation.reports.models import Validation


def find_reviewed(dataset: Dataset, validation_id: int | None, run_id: int | None) -> Reviewed:
    if run_id is None:
        return finished_validation(dataset, validation_id)
    return finished_run(dataset, run_id)


def finished_validation(
    dataset: Dataset, validation_id: int | None, key: str | None = None
) -> Validation:
    """With `key`, one that has that finding."""
    done = dataset.validations.filter(job__state=Job.State.DONE)
    validation = get_object_or_404(done.select_related("job", "model"), pk=validation_id)
    if key is not None and validation.results.finding(key) is None:
        raise Http404
    return validation


def finished_run(dataset: Dataset, run_id: int) -> Run:
    return get_object_or_404(dataset.runs, pk=run_id, job__state=Job.State.DONE)


def cell_named(name: str) -> Cell:
    if name not in list(Cell):
        raise Http404
    return Cell(name)
