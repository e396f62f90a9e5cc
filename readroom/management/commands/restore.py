from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from common.commands import ResultCommand
from jobs.terminal import progress_bar
from readroom.backups import restore_backup


class Command(ResultCommand):
    help = "Fill an empty site from a backup, on either kind of database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, **options: Any) -> dict[str, Any]:
        with progress_bar("Restore") as progress:
            contents = restore_backup(options["file"], progress)
        return {"rows": contents.rows, "files": contents.files}

    def describe(self, result: dict[str, Any]) -> str:
        return "Restored {rows:,} rows and {files:,} files.".format(**result)
