"""One Celery worker for one queue. It ends, with its children, when its standard input closes,
so that even a supervisor that was killed leaves no process behind."""

import contextlib
import os
import signal
import sys
import threading
from pathlib import Path

from readroom.celery import app

NICENESS = 5  # More starves jobs on a busy machine: at 15, a refresh took thirty times as long.


def end_with_supervisor() -> None:
    while os.read(0, 1024):
        pass
    # Nothing is lost: the sweeper finds the silent jobs, and training resumes from its checkpoint.
    os.killpg(os.getpid(), signal.SIGKILL)


def give_way_to_requests() -> None:
    os.nice(NICENESS)
    # Linux may share time between sessions first, and this process has its own.
    with contextlib.suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(NICENESS))


if __name__ == "__main__":
    queue, slots = sys.argv[1:]
    threading.Thread(target=end_with_supervisor, daemon=True).start()
    give_way_to_requests()
    os.environ.setdefault("C_FORCE_ROOT", "1")
    options = [
        f"--queues={queue}",
        f"--concurrency={slots}",
        f"--hostname={queue}-{os.getpid()}@%h",
    ]
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    app.start(["--quiet", "worker", *options, *quiet])
