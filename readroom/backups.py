"""A site as one zip: its rows in a form that either database takes, its keys, and its files."""

import contextlib
import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from more_itertools import chunked

from accounts.models import Dataset, User
from common.bulk import insert_values
from common.refusal import Refusal
from jobs.claims import Watcher
from jobs.models import Job
from jobs.recovery import restart
from ml.files import replacing
from readroom.snapshots import BUSY, snapshot

FORMAT = 1
# Workers' signs of life would be untrue on another site, and embeddings are computed again.
WITHOUT_ROWS = ("jobs_worker", "curation_sentenceembedding")


@dataclass
class Contents:
    rows: int
    files: int


def write_backup(path: Path, progress: Watcher) -> Contents:
    if path.exists():
        raise Refusal(f"{path} exists already. Choose another name.")
    rows = 0
    with replacing(path) as draft:
        draft.touch(mode=0o600)
        with (
            zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            snapshot(progress) as files,
        ):
            for model in _tables(apps):
                progress(f"Saving {model._meta.verbose_name_plural}", None)
                rows += _write_table(archive, model)
            for number, (name, file) in enumerate(files.items()):
                progress("Saving files", number / len(files))
                try:
                    archive.write(file, f"home/{name}")
                except FileNotFoundError:
                    raise Refusal(BUSY) from None
            leaves = _executor().loader.graph.leaf_nodes()
            migrations = [leaf for leaf in leaves if leaf[0] in _own_apps()]
            about = {"format": FORMAT, "migrations": migrations}
            archive.writestr("backup.json", json.dumps(about))
    return Contents(rows, len(files))


def restore_backup(path: Path, progress: Watcher) -> Contents:
    if User.objects.exists() or Dataset.objects.exists():
        raise Refusal("This site is not empty. Restore into a new READROOM_HOME and database.")
    progress("Checking the archive", None)
    with _checked(path) as archive:
        about = json.loads(archive.read("backup.json"))
        targets = [tuple(node) for node in about["migrations"]]
        if about["format"] > FORMAT or not set(targets) <= _executor().loader.graph.nodes.keys():
            raise Refusal("This backup was made by a later Readroom. Upgrade to restore it.")
        files = [member for member in archive.infolist() if member.filename.startswith("home/")]
        for number, member in enumerate(files):
            progress("Restoring files", number / len(files))
            member.filename = member.filename.removeprefix("home/")
            archive.extract(member, settings.READROOM_HOME)

        # Into the tables as they were then, which later migrations bring up to date.
        _executor().migrate(targets)
        tables = _tables(_executor().loader.project_state(targets).apps)
        progress("Restoring rows", None)
        with transaction.atomic(), connection.cursor() as cursor:
            rows = sum(_read_table(archive, model) for model in tables)
            for statement in connection.ops.sequence_reset_sql(no_style(), tables):
                cursor.execute(statement)
    call_command("migrate", verbosity=0, skip_checks=True)
    restart(Job.objects.all(), "The site was restored from a backup. Starting again.")
    return Contents(rows, len(files))


def _checked(path: Path) -> zipfile.ZipFile:
    with contextlib.suppress(zipfile.BadZipFile, zlib.error):
        archive = zipfile.ZipFile(path)
        if "backup.json" in archive.namelist() and archive.testzip() is None:
            return archive
    raise Refusal(f"{path.name} is damaged, or is not a Readroom backup.")


def _executor() -> MigrationExecutor:
    return MigrationExecutor(connection)


def _own_apps() -> set[str]:
    """Django's own tables hold only sessions, and what its migrations make again."""
    return {app.label for app in apps.get_app_configs() if not app.name.startswith("django.")}


def _tables(registry: Any) -> list[type[models.Model]]:
    own = _own_apps()
    every = registry.get_models(include_auto_created=True)
    return [model for model in every if model._meta.app_label in own]


def _write_table(archive: zipfile.ZipFile, model: type[models.Model]) -> int:
    columns = [field.attname for field in model._meta.concrete_fields]
    rows = model._base_manager.order_by("pk").values_list(*columns)
    if model._meta.db_table in WITHOUT_ROWS:
        rows = rows.none()
    count = 0
    member = archive.open(f"rows/{model._meta.db_table}.jsonl", "w", force_zip64=True)
    with io.TextIOWrapper(member, "utf-8") as file:
        print(json.dumps(columns), file=file)
        for row in rows.iterator(10_000):
            print(json.dumps(row, default=str), file=file)
            count += 1
    return count


def _read_table(archive: zipfile.ZipFile, model: type[models.Model]) -> int:
    # Plain SQL, because `bulk_create` would stamp every row with today's date.
    count = 0
    with archive.open(f"rows/{model._meta.db_table}.jsonl") as file:
        fields: list[Any] = [model._meta.get_field(name) for name in json.loads(next(file))]
        for lines in chunked(file, 5000):
            values = [
                [
                    field.get_db_prep_save(field.to_python(value), connection)
                    for field, value in zip(fields, json.loads(line), strict=True)
                ]
                for line in lines
            ]
            insert_values(model, [field.column for field in fields], values)
            count += len(lines)
    return count
