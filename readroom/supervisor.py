"""Keeping workers at work, and sweeping for jobs that need a new start."""

import contextlib
import logging
import math
import signal
import sqlite3
import threading
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from django.conf import settings
from django.core.management import CommandParser
from django.db import connection

from jobs.presence import roll_call_queue
from jobs.recovery import sweep
from readroom.celery import app
from readroom.supervised_worker import SLOTS, SupervisedWorker
from readroom.tidying import tidy
from training.gpus import gpu_names

ROUND_SECONDS = settings.READROOM_SILENCE_SECONDS / 10
TIDY_SECONDS = 3600
logger = logging.getLogger(__name__)


def add_alive_argument(parser: CommandParser) -> None:
    parser.add_argument(
        "--alive-file", type=Path, help="touched every few seconds, for a health check"
    )


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # `nohup` asks for it to be ignored.
        numbers.append(signal.SIGHUP)
    for number in numbers:
        signal.signal(number, lambda *_: stop.set())
    return stop


def supervise(
    queues: Collection[str], stop: threading.Event, alive_file: Path | None = None
) -> None:
    """`alive_file` is touched in every round that reaches the database and finds work taken."""
    _create_broker_tables()
    gpus = gpu_names()
    workers = [SupervisedWorker(queue, gpus) for queue in queues]
    tidied_at = -math.inf
    try:
        while not stop.is_set():
            for worker in workers:
                worker.keep_running()
                with _surviving_outages("A roll call"):
                    worker.keep_working()
            with _surviving_outages("A sweep"):
                sweep()
                _prune_broker()
                if alive_file and all(worker.is_taking_work for worker in workers):
                    alive_file.touch()
                if time.monotonic() - tidied_at > TIDY_SECONDS:
                    tidied_at = time.monotonic()
                    tidy()
            stop.wait(ROUND_SECONDS)
    finally:
        # All stop first, so that none takes a job that another has handed back.
        for worker in workers:
            worker.stop()
        for worker in workers:
            with _surviving_outages("Handing jobs back"):
                worker.hand_back_jobs()


@contextlib.contextmanager
def _surviving_outages(doing: str) -> Iterator[None]:
    """The database and each broker have errors of their own, and none may end the site."""
    try:
        yield
    except Exception as error:
        logger.warning("%s failed with %s.", doing, type(error).__name__)
        connection.close()


def _create_broker_tables() -> None:
    """The SQLite transport makes them on first use, which workers starting together race for."""
    if settings.BROKER_FILE:
        with app.connection_for_write() as broker:
            for queue in SLOTS:
                broker.default_channel.queue_declare(queue)
                broker.default_channel.queue_declare(roll_call_queue(queue))


def _prune_broker() -> None:
    """The SQLite transport only hides a delivered message."""
    if settings.BROKER_FILE:
        with contextlib.closing(sqlite3.connect(settings.BROKER_FILE)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
