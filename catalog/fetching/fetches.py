"""The job that fetches. It stores exams as they come, so it goes on where a kill left off."""

import datetime
import time
from collections.abc import Iterator

from django.db.models import Exists, OuterRef
from django.utils import timezone
from more_itertools import chunked, peekable

from catalog.fetching.configuration import Archive, configured_archive
from catalog.fetching.connection import never_answered
from catalog.fetching.downloads import Downloads
from catalog.fetching.intake import TRY_AGAIN, Fetched, Intake
from catalog.fetching.requesting import FETCH, why_not_resumed
from catalog.fetching.storing import store_fetched
from catalog.fetching.wanted import WantedExam, wanted_exams, wanted_ids
from catalog.import_results import ImportResult, result_of
from common.refusal import Refusal
from corpus.inventory import recount
from corpus.links import Ids
from corpus.models import Import, LoggedDelivery
from corpus.removed import RemovedIds
from curation.refresh_requests import request_refresh
from jobs.claims import Claim, Postponed
from jobs.models import Job, heartbeat_stopped
from jobs.registry import Publish

EXAMS_READ_AT_ONCE = 200
SECONDS_BETWEEN_WRITES = 1  # Four writes a second would be a quarter of all the work.
FAILURES_IN_A_ROW = 10  # from here it is the archive that fails, and not some of its studies
UNTIL_NEXT_LOOK = datetime.timedelta(seconds=10)


def fetch_images(claim: Claim, cohort_id: int | None) -> Publish:
    if cause := why_not_resumed(claim.job):
        raise Refusal(cause)
    archive, dataset = configured_archive(), claim.dataset
    _wait_for_other_fetches(claim.job)
    if wait := _wait_for_hours(archive):
        raise wait
    source = Import.objects.get(job=claim.job)
    claim.progress("Listing the exams without images")
    ids = wanted_ids(dataset, dataset.cohorts.get(pk=cohort_id) if cohort_id else None)
    try:
        _Fetch(claim, source, archive, ids).run()
        claim.progress("Counting")
    finally:  # A failed or cancelled fetch has added images too.
        recount(dataset)
    result = result_of(source)
    if unchecked := _count_unchecked(source):
        result.warnings.append(
            f"Exams without a patient id, whose patient could not be checked: {unchecked:,}."
        )

    def publish() -> ImportResult:
        if result.images or result.reports:
            request_refresh(dataset, claim.job.created_by)
        return result

    return publish


def _wait_for_other_fetches(job: Job) -> None:
    """Of any dataset, so that the limits hold for the whole site."""
    running = Job.objects.filter(kind=FETCH, state=Job.State.RUNNING).exclude(heartbeat_stopped())
    if running.order_by("started_at", "pk").first() not in (job, None):
        why = "Waiting for another fetch, since only one at a time may use the archive"
        raise Postponed(timezone.now() + UNTIL_NEXT_LOOK, why)


def _wait_for_hours(archive: Archive) -> Postponed | None:
    now = timezone.localtime()
    if archive.hours is None or archive.hours.include(now):
        return None
    why = f"Waiting, since the archive may be asked only {archive.hours} ({now.tzinfo})"
    return Postponed(archive.hours.next_start(now), why)


def _count_unchecked(source: Import) -> int:
    named = LoggedDelivery.objects.filter(exam=OuterRef("exam"), has_patient_id=True)
    unchecked = source.deliveries.filter(~Exists(named.exclude(source=source)), is_refused=False)
    return unchecked.order_by().values("exam").distinct().count()


class _Fetch:
    def __init__(self, claim: Claim, source: Import, archive: Archive, ids: Ids) -> None:
        self._claim, self._source, self._archive, self._ids = claim, source, archive, ids
        self._refused = set(source.rejections.values_list("item", flat=True))
        failed = source.rejections.filter(cause__endswith=TRY_AGAIN)
        self._failed_before = set(failed.values_list("item", flat=True))
        self._left = len(ids) - len(self._refused - self._failed_before)
        self._unwritten: list[Fetched] = []
        self._last_failure, self._failures_in_a_row = "", 0
        self._written_at = time.monotonic()

    def run(self) -> None:
        intake = Intake(RemovedIds(self._source.dataset), self._source.keeps_non_chest)
        with Downloads(self._archive, intake) as downloads:
            try:
                self._download(peekable(self._exams()), downloads)
            except (Postponed, Refusal):
                self._write()
                raise
        self._write()

    def _exams(self) -> Iterator[WantedExam]:
        """Those that have failed come last, so that they cannot stop a resumed job again."""
        failed = []
        for exam in _still_wanted(self._ids.tolist()):
            if exam.exam_id in self._failed_before:
                failed.append(exam.pk)
            elif exam.exam_id not in self._refused:
                yield exam
        yield from _still_wanted(failed)

    def _download(self, exams: "peekable[WantedExam]", downloads: Downloads) -> None:
        while exams or not downloads.is_idle:
            wait = _wait_for_hours(self._archive)
            if wait and downloads.is_idle:
                raise wait
            while not wait and downloads.has_room and exams:
                downloads.add(next(exams))
            for finished in downloads.finished(SECONDS_BETWEEN_WRITES):
                self._take(finished.result())
            if self._failures_in_a_row >= FAILURES_IN_A_ROW and exams:
                break
            if time.monotonic() - self._written_at >= SECONDS_BETWEEN_WRITES:
                self._write()
                self._show_progress(downloads)

        if self._last_failure and not downloads.archive_has_answered:
            raise never_answered(self._last_failure)
        if exams:
            raise Refusal(
                f"The fetch stopped after {FAILURES_IN_A_ROW} failures in a row: "
                f"{self._last_failure}. What has come is kept. Resume it, or fetch again, "
                "once the archive is well."
            )

    def _take(self, fetched: Fetched) -> None:
        self._unwritten.append(fetched)
        self._left -= 1
        self._last_failure = fetched.failure or self._last_failure
        self._failures_in_a_row = self._failures_in_a_row + 1 if fetched.failure else 0

    def _show_progress(self, downloads: Downloads) -> None:
        done = self._source.records_read
        step = "Pausing: the archive is busy" if downloads.is_backing_off else "Fetching images"
        self._claim.progress(step, done / (done + max(1, self._left)))

    def _write(self) -> None:
        batch, self._unwritten = self._unwritten, []
        if batch:
            with self._claim.writing():
                if again := self._failed_before.intersection(each.exam.exam_id for each in batch):
                    self._source.rejections.filter(item__in=again).delete()
                store_fetched(self._source, batch)
        self._written_at = time.monotonic()


def _still_wanted(ids: list[int]) -> Iterator[WantedExam]:
    for some in chunked(ids, EXAMS_READ_AT_ONCE):
        yield from wanted_exams(some)
