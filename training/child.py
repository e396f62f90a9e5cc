"""Running `python -m ml` as a child process: CUDA does not survive a Celery worker's fork."""

import contextlib
import os
import queue
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from pathlib import Path

import ml
from common.refusal import Refusal
from jobs.claims import Interrupted
from ml.events import LINE_START, Event, Failed, from_line
from ml.memory import KEEP_MEMORY

SOURCE_FOLDER = Path(ml.__file__).parent.parent
END_OF_OUTPUT = ""  # No line is empty: each has its line break.
STOPPING_SECONDS = 35  # torchrun gives its processes 30 before it kills them.
# Without --local-addr the processes meet at the machine's full name, which need not resolve.
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
KILLED = (
    "The training process was killed, as happens when memory runs out. Resume the run, or clone "
    "it with a smaller batch_size."
)


def ml_events(
    arguments: Sequence[str | Path],
    processes: int = 1,
    environment: Mapping[str, str] | None = None,
) -> Generator[Event | None, None, None]:
    """The child's events, and None each second that it is silent. Closing this stops it."""
    command = [sys.executable]
    if processes > 1:
        command += [*TORCHRUN, f"--nproc-per-node={processes}"]
    command += ["-m", "ml", *map(str, arguments), "--child"]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as errors,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            errors="replace",
            cwd=SOURCE_FOLDER,
            env={**KEEP_MEMORY, **os.environ, **(environment or {})},
            start_new_session=True,
        ) as child,
    ):
        try:
            for event in _events_of(child):
                if isinstance(event, Failed):
                    raise Refusal(event.message)
                yield event
            child.wait()
        finally:
            _stop(child)
        if child.returncode:
            errors.seek(0)
            raise failure_of(child.returncode, errors.read())


def failure_of(status: int, errors: str) -> Exception:
    """torchrun ends with status 1 whatever happened, and says the rest on standard error."""
    killed = re.search(r"^\s*exitcode\s*: -9\b", errors, re.MULTILINE)
    if status == -signal.SIGKILL or killed:
        return Refusal(KILLED)
    root_cause = errors.partition("Root Cause")[2]
    terminated = "got signal: 15" in errors or re.search(r"exitcode\s*: -15\b", root_cause)
    if status == -signal.SIGTERM or terminated:
        return Interrupted()
    lines = errors.splitlines()
    # Under torchrun, each line of a process's own traceback starts with its rank.
    if tracebacks := re.findall(r"^(\[rank\d+\]:)", errors, re.MULTILINE):
        lines = [line for line in lines if line.startswith(tracebacks[0])]
    return Refusal("\n".join(["The training process failed:", *lines[-12:]]))


def _stop(child: subprocess.Popen[str]) -> None:
    """torchrun passes SIGTERM on. Its processes also end when their standard input closes."""
    assert child.stdin
    child.stdin.close()
    child.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(STOPPING_SECONDS)
    # The group includes the helpers that torch.compile starts.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)


def _events_of(child: subprocess.Popen[str]) -> Iterator[Event | None]:
    """A thread does the reading, so that the caller can stop while the child is silent."""
    lines: queue.Queue[str] = queue.Queue()

    def forward() -> None:
        assert child.stdout
        try:
            for line in child.stdout:
                lines.put(line)
        finally:
            lines.put(END_OF_OUTPUT)

    threading.Thread(target=forward, daemon=True).start()
    while True:
        if child.poll() is not None:
            _stop(child)  # If torchrun was killed, its processes would go on without it.
        try:
            line = lines.get(timeout=1)
        except queue.Empty:
            yield None
            continue
        if line == END_OF_OUTPUT:
            return
        if line.startswith(LINE_START):  # Libraries print lines of their own.
            yield from_line(line)
