"""The rows and the files of a running site, as they were at one moment."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

from common.refusal import Refusal
from jobs.claims import Watcher

KEPT = (
    "secret.key",
    "pseudonym.key",
    "uploads",
    "images",
    "synthetic",
    "label-sets",
    "runs",
    "scores",
    "validations",
)
NOT_KEPT = re.compile(r"/\.|^uploads/import-")  # drafts, and unpacked archives
# A run that is training replaces these after every epoch, and can resume from any version.
CHECKPOINTS = re.compile(r"^runs/.*/(checkpoint|best-\w+)\.safetensors$")
MOST_TRIES = 20
BUSY = "Files were being deleted all the while, so no whole backup could be made. Try again."


@contextlib.contextmanager
def snapshot(progress: Watcher) -> Iterator[dict[str, Path]]:
    """Inside it, queries see one moment. It gives that moment's files, by their names in the home.

    Readroom writes a file before the row that names it, and deletes it after. So files that were
    all still there just after the moment fit its rows. Hard links then hold them for the backup.
    """
    with _lock():
        try:
            for _ in range(MOST_TRIES):
                progress("Listing files", None)
                shutil.rmtree(_held_folder(), ignore_errors=True)
                before = _versions()
                with _rows_of_one_moment():
                    held = _hold_files(before)
                    if held is not None:
                        yield held
                        return
            raise Refusal(BUSY)
        finally:
            shutil.rmtree(_held_folder(), ignore_errors=True)


def release_abandoned_files() -> None:
    """A backup that was killed leaves its links, which would keep deleted files on the disk."""
    with contextlib.suppress(Timeout), _lock().acquire(blocking=False):
        shutil.rmtree(_held_folder(), ignore_errors=True)


def _lock() -> FileLock:
    return FileLock(settings.READROOM_HOME / "backup.lock")


def _held_folder() -> Path:
    return settings.READROOM_HOME / "held-for-backup"


@contextlib.contextmanager
def _rows_of_one_moment() -> Iterator[None]:
    """Unlike `atomic` on SQLite, it does not hold up the site's writers."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            cursor.execute("SELECT count(*) FROM django_migrations")  # The first read sets it.
            cursor.fetchall()
            yield
        finally:
            cursor.execute("ROLLBACK")


def _versions() -> dict[str, int]:
    """Each kept file's inode, which changes when the file is replaced."""
    home = settings.READROOM_HOME
    files = [home / name for name in KEPT if (home / name).is_file()]
    for kept in KEPT:
        for folder, _, names in os.walk(home / kept):
            files += [Path(folder, name) for name in names]
    versions = {}
    for file in files:
        name = file.relative_to(home).as_posix()
        if not NOT_KEPT.search(name):
            with contextlib.suppress(FileNotFoundError):
                versions[name] = file.stat().st_ino
    return versions


def _hold_files(before: dict[str, int]) -> dict[str, Path] | None:
    """None if a file has been deleted or replaced since `before`."""
    held = {}
    # In reverse, so that a run's checkpoint is never newer than the best weights that it names.
    for name in sorted(before.keys() | _versions().keys(), reverse=True):
        try:
            held[name] = _hold(name)
            version = held[name].stat().st_ino
        except FileNotFoundError:
            return None
        if version != before.get(name, version) and not CHECKPOINTS.match(name):
            return None
    return held


def _hold(name: str) -> Path:
    file = settings.READROOM_HOME / name
    link = _held_folder() / name
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.hardlink_to(file)
    except OSError:
        # It is on another file system, or gone. Reading it will show whether it is still there.
        return file
    return link
