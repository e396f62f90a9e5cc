"""Asking for a refresh of suggestions and queue. The job is in `curation.tagging.refreshing`."""

from django.utils import timezone

from accounts.models import Dataset, User
from curation.sentence_states import tagging_of
from jobs.dispatch import send_once
from jobs.models import Job
from jobs.results import JobResult

REFRESH = "refresh-queue"
RERANK = "rerank-queue"
TAGS_BETWEEN_REFRESHES = 25
MANY_SENTENCES = 100_000  # from here a refresh takes about ten seconds
# A refresh of millions of reports takes a minute, and must not keep a core from the taggers.
QUICK_SECONDS, REST_FACTOR, LONGEST_REST_SECONDS = 10, 4, 600


class Reranked(JobResult):
    tags_seen: int


def request_refresh(dataset: Dataset, by: User | None) -> Job:
    if _refreshes_are_slow(dataset):
        send_once(RERANK, dataset, by)
    return send_once(REFRESH, dataset, by)


def active_refresh(dataset: Dataset) -> Job | None:
    return dataset.jobs.filter(kind=REFRESH, state__in=Job.ACTIVE).last()


def refresh_if_due(dataset: Dataset, new_tags: int = TAGS_BETWEEN_REFRESHES) -> None:
    tags = dataset.tags.count()
    if tags - tagging_of(dataset).tags_seen < new_tags:
        return
    if _refresh_is_due(dataset):
        request_refresh(dataset, None)
    elif _rerank_is_due(dataset, tags) and _refreshes_are_slow(dataset):
        send_once(RERANK, dataset, None)


def _refresh_is_due(dataset: Dataset) -> bool:
    last = dataset.jobs.filter(kind=REFRESH).first()
    if last is None:
        return True
    if last.is_active:
        return False
    was_quick = (last.seconds or 0) < QUICK_SECONDS
    return was_quick or not _is_resting(last)


def _rerank_is_due(dataset: Dataset, tags: int) -> bool:
    last = dataset.jobs.filter(kind=RERANK).first()
    if last is None:
        return True
    # A large team makes enough tags every second, and would keep a worker at this for good.
    if _is_resting(last):
        return False
    if result := last.result_as(Reranked):
        return tags - result.tags_seen >= TAGS_BETWEEN_REFRESHES
    return False  # It is under way, or has failed and would fail after every tag.


def _refreshes_are_slow(dataset: Dataset) -> bool:
    return tagging_of(dataset).coverage.get("sentences", 0) >= MANY_SENTENCES


def refresh_if_outdated(dataset: Dataset, lexicon_version: str) -> None:
    """After an upgrade, what the last refresh stored may be read otherwise, or be incomplete."""
    tagging = tagging_of(dataset)
    if not tagging.coverage or tagging.read_with == lexicon_version:
        return
    last = dataset.jobs.filter(kind=REFRESH).first()
    # One that failed or was cancelled is left to a person, or every page would start another.
    if last is None or last.state == Job.State.DONE:
        request_refresh(dataset, None)


def _is_resting(job: Job) -> bool:
    if not job.finished_at or not job.seconds:
        return False
    rested = (timezone.now() - job.finished_at).total_seconds()
    return rested < min(REST_FACTOR * job.seconds, LONGEST_REST_SECONDS)
