"""Keeping workers alive, and sweeping for jobs that need a new start."""

import contextlib
import logging
import math
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from pathlib import Path

from django.conf import settings
from django.core.management import CommandParser
from django.db import connection
from django.db.models.functions import Now

from jobs.models import Queue, Worker
from jobs.recovery import sweep
from readroom.celery import app
from readroom.tidying import tidy
from training.child import gpu_names

SLOTS = {Queue.GPU.value: 1, Queue.CPU.value: 2}
ROUND_SECONDS = settings.READROOM_SILENCE_SECONDS / 10
TIDY_SECONDS = 3600
logger = logging.getLogger(__name__)


def add_alive_argument(parser: CommandParser) -> None:
    parser.add_argument(
        "--alive-file", type=Path, help="touched every few seconds, for a health check"
    )


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop


def supervise(
    queues: Collection[str], stop: threading.Event, alive_file: Path | None = None
) -> None:
    """`alive_file` is touched after every round that reached the database."""
    tidied = -math.inf
    workers: dict[str, subprocess.Popen[bytes]] = {}
    host, gpus = socket.gethostname(), gpu_names()
    _create_broker_tables()
    try:
        while not stop.is_set():
            for queue in queues:
                if queue in workers and workers[queue].poll() is not None:
                    logger.warning("The %s worker stopped. Starting it again.", queue)
                    _kill(workers.pop(queue))
                workers[queue] = workers.get(queue) or _start(queue)
            try:
                for queue in queues:
                    alive = {"seen_at": Now(), "gpus": gpus}
                    Worker.objects.update_or_create(host=host, queue=queue, defaults=alive)
                sweep()
                _prune_broker()
                if time.monotonic() - tidied > TIDY_SECONDS:
                    tidied = time.monotonic()
                    tidy()
                if alive_file:
                    alive_file.touch()
            except Exception as error:  # An outage of the database must not end the site.
                logger.warning("The sweeper will try again after %s.", type(error).__name__)
                connection.close()
            stop.wait(ROUND_SECONDS)
    finally:
        for worker in workers.values():
            _kill(worker)


def _start(queue: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-m", "readroom.worker_process", queue, str(SLOTS[queue])],
        stdin=subprocess.PIPE,
        cwd=Path(__file__).parent.parent,
        env={**os.environ, "READROOM_HOME": str(settings.READROOM_HOME)},
        start_new_session=True,
    )


def _kill(worker: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(worker.pid, signal.SIGKILL)
    worker.communicate()


def _create_broker_tables() -> None:
    """The SQLite transport makes them on first use, which workers starting together race for."""
    if settings.BROKER_FILE:
        with app.connection_for_write() as broker:
            for queue in SLOTS:
                broker.default_channel.queue_declare(queue)


def _prune_broker() -> None:
    """The SQLite transport only hides a delivered message."""
    if settings.BROKER_FILE:
        with contextlib.closing(sqlite3.connect(settings.BROKER_FILE)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
