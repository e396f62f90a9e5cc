"""A worker process as its supervisor sees it."""

import contextlib
import json
import logging
import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

from django.conf import settings
from django.db.models.functions import Now

from jobs.claims import ready_jobs
from jobs.dispatch import send
from jobs.models import SILENCE_LIMIT, Job, Queue, Worker, live_workers
from jobs.presence import note_presence, roll_call_queue
from jobs.recovery import restart

SLOTS = {Queue.GPU.value: 1, Queue.CPU.value: 2}
ROLL_CALL_AFTER = SILENCE_LIMIT / 5
MOST_UNANSWERED_CALLS = 20
SECONDS_TO_START = 60
MOST_SECONDS_TO_START = 16 * 60
logger = logging.getLogger(__name__)


class SupervisedWorker:
    _is_new: bool

    def __init__(self, queue: str, gpus: list[str]) -> None:
        self._queue = queue
        self._gpus = gpus
        self._row = Worker.objects.filter(host=socket.gethostname(), queue=queue)
        self._stopped_cleanly: list[uuid.UUID] = []
        self._seconds_to_start = SECONDS_TO_START
        self._start()

    def keep_running(self) -> None:
        """It needs neither the database nor the broker."""
        if (status := self._process.poll()) is None:
            return
        logger.warning("The %s worker stopped. Starting it again.", self._queue)
        if status == -signal.SIGTERM:
            self.stop()
        else:
            self._kill()
        self._start()

    def keep_working(self) -> None:
        """Call the roll, and replace a worker that is running but has stopped taking messages."""
        self.hand_back_jobs()
        if self._is_new:
            # The messages for these may have gone with the worker before it.
            for job in ready_jobs().filter(queue=self._queue).order_by("pk"):
                send(job)
        elif self._row.filter(seen_at__gt=Now() - ROLL_CALL_AFTER).exists():
            self._unanswered_calls = 0
            self._seconds_to_start = SECONDS_TO_START
            return
        self._is_new = False
        note_presence.apply_async(queue=roll_call_queue(self._queue))
        self._unanswered_calls += 1
        is_starting = time.monotonic() - self._started_at < self._seconds_to_start
        if self._unanswered_calls > MOST_UNANSWERED_CALLS and not is_starting:
            logger.warning("The %s worker takes no messages. Starting it again.", self._queue)
            # On an overloaded machine it may only have been slow to start.
            self._seconds_to_start = min(2 * self._seconds_to_start, MOST_SECONDS_TO_START)
            self._kill()
            self._start()

    @property
    def is_taking_work(self) -> bool:
        return live_workers().filter(pk__in=self._row).exists()

    def stop(self) -> None:
        self._kill()
        self._stopped_cleanly.append(self._id)

    def hand_back_jobs(self) -> None:
        """After a clean stop, its jobs go on at once and lose no attempt."""
        if self._stopped_cleanly:
            jobs = Job.objects.filter(worker_id__in=self._stopped_cleanly)
            restart(jobs, "The worker was stopped. The job goes on when one is running.")
            self._row.delete()
            self._stopped_cleanly.clear()

    def _start(self) -> None:
        self._id = uuid.uuid4()
        self._started_at = time.monotonic()
        self._unanswered_calls = 0
        self._is_new = True
        arguments = [self._queue, str(SLOTS[self._queue]), self._id.hex, json.dumps(self._gpus)]
        self._process = subprocess.Popen(
            [sys.executable, "-m", "readroom.worker_process", *arguments],
            stdin=subprocess.PIPE,
            cwd=Path(__file__).parent.parent,
            env={**os.environ, "READROOM_HOME": str(settings.READROOM_HOME)},
            start_new_session=True,
        )

    def _kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.communicate()
