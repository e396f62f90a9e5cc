from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from common.commands import ResultCommand
from jobs.terminal import progress_bar
from readroom.backups import write_backup


class Command(ResultCommand):
    help = "Write the site to one archive: all but caches and images that are read in place."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, **options: Any) -> dict[str, Any]:
        with progress_bar("Backup") as progress:
            contents = write_backup(options["file"], progress)
        return {"file": str(options["file"]), "rows": contents.rows, "files": contents.files}

    def describe(self, result: dict[str, Any]) -> str:
        return "Wrote {file}: {rows:,} rows and {files:,} files.".format(**result)
