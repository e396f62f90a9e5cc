"""Running `python -m ml` as a child process: CUDA does not survive a Celery worker's fork."""

import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import IO

import ml
from common.refusal import Refusal
from jobs.claims import Interrupted
from ml.events import LINE_START, Event, Failed, from_line
from ml.memory import KEEP_MEMORY

SOURCE_FOLDER = Path(ml.__file__).parent.parent
END_OF_OUTPUT = ""  # No line is empty: each has its line break.
KILLED = (
    "The training process was killed, as happens when memory runs out. Resume the run, or clone "
    "it with a smaller batch_size."
)


def gpu_names() -> list[str]:
    """The GPUs that this machine's children may use, found without importing torch."""
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, timeout=30, check=False)
    names = answer.stdout.splitlines() if answer.returncode == 0 else []
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return names
    devices = [device for device in visible.split(",") if device not in ("", "-1")]
    return names[: len(devices)]


def ml_events(
    arguments: list[str | Path], processes: int = 1
) -> Generator[Event | None, None, None]:
    """The child's events, and None each second that it is silent. Closing this stops it."""
    command = [sys.executable]
    if processes > 1:
        command += ["-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={processes}"]
    command += ["-m", "ml", *map(str, arguments), "--child"]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as errors,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            cwd=SOURCE_FOLDER,
            env=KEEP_MEMORY | dict(os.environ),
            start_new_session=True,
        ) as child,
    ):
        assert child.stdin and child.stdout
        try:
            for event in _events_in(child.stdout):
                if isinstance(event, Failed):
                    raise Refusal(event.message)
                yield event
            child.wait()
        finally:
            child.stdin.close()
            child.terminate()
        if child.returncode == -signal.SIGTERM:
            raise Interrupted
        if child.returncode == -signal.SIGKILL:
            raise Refusal(KILLED)
        if child.returncode:
            errors.seek(0)
            last_lines = "".join(errors.readlines()[-12:]).strip()
            raise Refusal(f"The training process failed:\n{last_lines}")


def _events_in(output: IO[str]) -> Iterator[Event | None]:
    """A thread does the reading, so that the caller can stop while the child is silent."""
    lines: queue.Queue[str] = queue.Queue()

    def forward() -> None:
        try:
            for line in output:
                lines.put(line)
        finally:
            lines.put(END_OF_OUTPUT)

    threading.Thread(target=forward, daemon=True).start()
    while True:
        try:
            line = lines.get(timeout=1)
        except queue.Empty:
            yield None
            continue
        if line == END_OF_OUTPUT:
            return
        if line.startswith(LINE_START):  # Libraries print lines of their own.
            yield from_line(line)
