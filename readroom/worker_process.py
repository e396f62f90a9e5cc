"""The worker for one queue: a Celery process for each slot, and a parent that replaces them.

Celery's own pool is not used. Its children share a lock, and one that is killed while it holds
that lock stalls all the others.
"""

import contextlib
import json
import multiprocessing
import os
import select
import signal
import sys
import threading
import uuid
from pathlib import Path

import django
from celery.signals import worker_ready

from readroom.celery import app

NICENESS = 5  # More starves jobs on a busy machine: at 15, a refresh took thirty times as long.
STANDARD_INPUT = 0


def end_if_supervisor_is_gone(wait_seconds: float | None) -> None:
    """The supervisor never writes to standard input, so it is readable only once it has closed."""
    if select.select([STANDARD_INPUT], [], [], wait_seconds)[0]:
        # The sweeper will find the silent jobs, and training resumes from its checkpoint.
        os.killpg(os.getpgrp(), signal.SIGKILL)


def give_way_to_requests() -> None:
    os.nice(NICENESS)
    # Linux may share time between sessions first, and this process has its own.
    with contextlib.suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(NICENESS))


@worker_ready.connect
def stop_at_once_when_asked(**_: object) -> None:
    """Celery would wait for the job, which may take days. The supervisor hands it back instead."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def serve_slot(queues: list[str]) -> None:
    threading.Thread(target=end_if_supervisor_is_gone, args=[None], daemon=True).start()
    app.start(
        [
            "--quiet",
            "worker",
            "--pool=solo",
            f"--queues={','.join(queues)}",
            f"--hostname={queues[0]}-{os.getpid()}@%h",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
            "--loglevel=WARNING",
        ]
    )


def keep_slots_filled(queues: list[str], count: int) -> None:
    forking = multiprocessing.get_context("fork")
    slots: list[multiprocessing.process.BaseProcess] = []
    while True:
        for ended in [slot for slot in slots if not slot.is_alive()]:
            if ended.exitcode == -signal.SIGTERM:
                # The supervisor takes this for a clean stop, which costs the job no attempt.
                signal.raise_signal(signal.SIGTERM)
            slots.remove(ended)
        while len(slots) < count:
            slots.append(forking.Process(target=serve_slot, args=[queues]))
            slots[-1].start()
        end_if_supervisor_is_gone(wait_seconds=1)


def main() -> None:
    queue, slots, worker_id, gpus = sys.argv[1:]
    give_way_to_requests()
    os.environ.setdefault("C_FORCE_ROOT", "1")
    django.setup()  # Before the forks, so that the slots share the memory of all that it imports.
    from jobs import presence

    presence.this_worker = presence.WorkerIdentity(uuid.UUID(worker_id), queue, json.loads(gpus))
    keep_slots_filled([queue, presence.roll_call_queue(queue)], int(slots))


if __name__ == "__main__":
    main()
