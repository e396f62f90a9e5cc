from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from catalog.demo.filling import fill_demo, waiting_readers
from catalog.demo.practice_files import write_practice_files
from common.commands import prepare_database
from common.refusal import Refusal
from readroom.serving import add_address_arguments, listen, serve


class Command(BaseCommand):
    help = "Fill a site with synthetic data, or with yours, and run it."

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group()
        source.add_argument("--data", type=Path, metavar="PATH", help="anything that ingest reads")
        source.add_argument(
            "--write-files",
            type=Path,
            metavar="FOLDER",
            help="only write the synthetic exams, scores and ratings there, to practise on",
        )
        add_address_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["write_files"]:
            self._write_files(options["write_files"])
            return
        data = options["data"].resolve() if options["data"] else None
        if data and not data.exists():
            raise CommandError(f"{data} does not exist.")
        listener = listen(options["host"], options["port"])
        prepare_database()
        self.stderr.write("Preparing the demo.", style_func=str)
        try:
            dataset = fill_demo(data, self.stderr.write)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        serve(listener, partial(print, flush=True), waiting_readers(dataset))

    def _write_files(self, folder: Path) -> None:
        try:
            write_practice_files(folder)
        except (Refusal, OSError) as error:
            raise CommandError(str(error)) from None
        self.stdout.write(f"Wrote synthetic exams, scores and ratings to {folder}.")
