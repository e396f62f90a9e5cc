"""Running `python -m ml` as a child process: CUDA does not survive a Celery worker's fork."""

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Generator
from pathlib import Path
from typing import IO, Any

import ml
from common.refusal import Refusal
from ml.memory import KEEP_MEMORY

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
    return (
        names
        if visible is None
        else names[: len([d for d in visible.split(",") if d not in ("", "-1")])]
    )


def ml_events(
    arguments: list[str | Path], processes: int = 1
) -> Generator[dict[str, Any], None, None]:
    """The child's events, and an empty one each second it is silent. Closing this stops it."""
    launcher = ["-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={processes}"]
    command = [
        sys.executable,
        *launcher * (processes > 1),
        "-m",
        "ml",
        *map(str, arguments),
        "--child",
    ]
    events: queue.Queue[dict[str, Any] | None] = queue.Queue()
    with (
        tempfile.TemporaryFile("w+", errors="replace") as errors,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            cwd=Path(ml.__file__).parent.parent,
            env=KEEP_MEMORY | dict(os.environ),
            start_new_session=True,
        ) as child,
    ):
        threading.Thread(target=_forward, args=[child.stdout, events], daemon=True).start()
        try:
            while (event := _next(events)) is not None:
                if event.get("event") == "error":
                    raise Refusal(event["message"])
                yield event
            child.wait()
        finally:
            if child.stdin:
                child.stdin.close()
            child.terminate()
        if child.returncode:
            errors.seek(0)
            last = "".join(errors.readlines()[-12:]).strip()
            killed = child.returncode == -signal.SIGKILL
            raise Refusal(KILLED if killed else f"The training process failed:\n{last}")


def _next(events: queue.Queue[dict[str, Any] | None]) -> dict[str, Any] | None:
    try:
        return events.get(timeout=1)
    except queue.Empty:
        return {}


def _forward(lines: IO[str], events: queue.Queue[dict[str, Any] | None]) -> None:
    try:
        for line in lines:
            if line.startswith('{"event"'):
                events.put(json.loads(line))
    finally:
        events.put(None)
