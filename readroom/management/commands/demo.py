from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from catalog.demo.filling import fill_demo, waiting_readers
from common.commands import prepare_database
from common.refusal import Refusal
from readroom.serving import add_address_arguments, listen, serve


class Command(BaseCommand):
    help = "Fill a site with synthetic data, or with yours, and run it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--data", type=Path, metavar="PATH", help="anything that ingest reads")
        add_address_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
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
