"""Fitting a run's head again on newer labels, which are built first if need be."""

from typing import Any, NamedTuple

from django.db import transaction

from accounts.models import User
from common.refusal import Refusal
from curation.labels.label_sets import OPTIONS, request_label_set
from curation.labels.staleness import why_stale
from curation.labels.wording import plain_changes
from curation.models import LabelSet
from curation.sentence_states import lock_tagging
from curation.visibility import Visible
from jobs.claims import Claim
from jobs.dispatch import create_job, send
from jobs.models import Job, Queue
from jobs.registry import Publish
from ml.feature_cache import FeatureCache
from ml.sampling import images_in_use
from training.manifests import cache_root, training_manifest
from training.models import Run
from training.runs import RunRequest, check_request, start
from training.scoring import run_of_job
from training.training_job import TrainedRun

REFIT = "refit"
MOST_ENCODED_IN_A_SHORT_JOB = 200


class NewerLabels(NamedTuple):
    label_set: LabelSet  # the newest that was made in the same way as the run's
    changes: list[str]  # since that one, which call for yet another
    refit: Run | None  # one that has these labels already


def newer_labels(run: Run, by: User) -> NewerLabels | None:
    """None while the run's own labels are the latest."""
    newest = run.dataset.label_sets.filter(**_options_of(run.label_set)).first() or run.label_set
    if changes := why_stale(newest, Visible(by, run.dataset)):
        return NewerLabels(newest, plain_changes(changes), None)
    if newest == run.label_set:
        return None
    return NewerLabels(newest, [], _refit_on(run, newest))


@transaction.atomic
def request_refit(run: Run, by: User, label_set: LabelSet | None = None) -> Job:
    """The job that launches the new run, and names it. The same request gets the same job."""
    if not run.is_finished or not run.recipe.uses_features:
        raise Refusal(
            "Only a finished run on cached features can be refitted, such as one of the foundation "
            "preset. Clone this run to train it again."
        )
    lock_tagging(run.dataset)
    build = None
    if label_set is None:
        newer = newer_labels(run, by)
        if newer is None:
            raise Refusal(f"{run} has the latest labels. Tag or approve something, then refit.")
        if newer.changes:
            build = request_label_set(run.dataset, by, **_options_of(newer.label_set))
        else:
            label_set = newer.label_set
    params = {"run_id": run.pk, "label_set_id": label_set.pk if label_set else None}
    for job in run.dataset.jobs.filter(kind=REFIT, state__in=Job.ACTIVE, after=build):
        if job.params == params:
            return job
    return send(create_job(REFIT, run.dataset, by, after=build, **params))


def launch_refit(claim: Claim, run_id: int, label_set_id: int | None) -> Publish:
    """Without `label_set_id`, on the labels that the job before this one built."""
    earlier = run_of_job(run_id)
    wanted: dict[str, Any] = {"pk": label_set_id} if label_set_id else {"job": claim.job.after}
    label_set = claim.dataset.label_sets.filter(**wanted).first()
    if label_set is None:
        raise Refusal("The label set for this refit has been deleted.")
    claim.progress("Checking the labels")
    request = RunRequest(
        label_set=label_set,
        by=claim.job.created_by,
        preset=earlier.preset,
        overrides=earlier.overrides,
        recipe=earlier.recipe,
        queue=_queue_for(earlier, label_set),
        cohort=earlier.cohort,
        refit_of=earlier,
    )
    check_request(request)

    def publish() -> TrainedRun:
        # With its row locked it cannot be deleted, and two refits of it take turns.
        if not Run.objects.filter(pk=run_id).select_for_update(no_key=True).first():
            raise Refusal(f"Run {run_id} has been deleted.")
        run = _refit_on(earlier, label_set)
        if run is None:
            run = start(request).run
            send(run.job)
        return TrainedRun(run=run.pk)

    return publish


def _queue_for(run: Run, label_set: LabelSet) -> str:
    """With little to encode it is a short job, and should not wait for a run that takes days."""
    keys = images_in_use(training_manifest(label_set, run.cohort)[0], run.recipe)
    missing = FeatureCache(cache_root(), run.recipe).missing(keys)
    return Queue.CPU if len(missing) <= MOST_ENCODED_IN_A_SHORT_JOB else Queue.GPU


def _refit_on(run: Run, label_set: LabelSet) -> Run | None:
    return run.refits.filter(label_set=label_set).exclude(job__state__in=Job.UNFINISHED).first()


def _options_of(label_set: LabelSet) -> dict[str, Any]:
    return {name: getattr(label_set, name) for name in OPTIONS}
