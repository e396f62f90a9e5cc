"""Fetching several exams at once, each on a connection of its own."""

import queue
from concurrent import futures
from typing import Self

from catalog.fetching.configuration import Archive
from catalog.fetching.dicomweb import DicomWeb
from catalog.fetching.intake import Fetched, Intake
from catalog.fetching.pacing import Pace
from catalog.fetching.wanted import WantedExam


class Downloads:
    """Leaving it ends every wait, and drops the exams that are under way."""

    def __init__(self, archive: Archive, intake: Intake) -> None:
        self._intake = intake
        self._pace = Pace(archive.rate)
        self._connections = [DicomWeb(archive, self._pace) for _ in range(archive.requests)]
        self._idle: queue.SimpleQueue[DicomWeb] = queue.SimpleQueue()
        for web in self._connections:
            self._idle.put(web)
        self._pool = futures.ThreadPoolExecutor(archive.requests)
        self._under_way: set[futures.Future[Fetched]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pace.stop()
        self._pool.shutdown(cancel_futures=True)
        for web in self._connections:
            web.close()

    @property
    def is_idle(self) -> bool:
        return not self._under_way

    @property
    def has_room(self) -> bool:
        """A few wait their turn, so that no connection idles while the job writes."""
        return len(self._under_way) < 2 * len(self._connections)

    @property
    def archive_has_answered(self) -> bool:
        return any(web.has_answered for web in self._connections)

    @property
    def is_backing_off(self) -> bool:
        return self._pace.is_backing_off

    def add(self, exam: WantedExam) -> None:
        self._under_way.add(self._pool.submit(self._fetch, exam))

    def finished(self, seconds: float) -> list[futures.Future[Fetched]]:
        """Waits that long at most for the first."""
        done, self._under_way = futures.wait(self._under_way, seconds, futures.FIRST_COMPLETED)
        return list(done)

    def _fetch(self, exam: WantedExam) -> Fetched:
        web = self._idle.get()
        try:
            return self._intake.fetch(web, exam)
        finally:
            self._idle.put(web)
