"""Work that takes hours is done by a chain of jobs, so that it keeps no other job from a worker."""

import time
from datetime import timedelta

from django.db.models.functions import Now

from jobs.claims import Claim, due_jobs, ready_jobs

SHORTEST_TURN_SECONDS = 15
SECONDS_BETWEEN_LOOKS = 1
# A job that has waited this long has no idle worker to take it.
PATIENCE = timedelta(seconds=3)


class Turn:
    def __init__(self, claim: Claim) -> None:
        self._job = claim.job
        self._began = time.monotonic()
        self._looked = self._began

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def is_over(self) -> bool:
        has_just_looked = time.monotonic() - self._looked < SECONDS_BETWEEN_LOOKS
        if has_just_looked or self.seconds < SHORTEST_TURN_SECONDS:
            return False
        self._looked = time.monotonic()
        # One that runs alone, such as a removal, is not ready until this job has ended.
        waiting = ready_jobs() | due_jobs().filter(dataset=self._job.dataset_id)
        return waiting.filter(queue=self._job.queue, created_at__lt=Now() - PATIENCE).exists()
