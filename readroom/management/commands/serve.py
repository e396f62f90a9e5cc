from functools import partial
from typing import Any

from django.core.management import BaseCommand, CommandParser

from common.commands import prepare_database
from readroom.serving import add_address_arguments, listen, serve


class Command(BaseCommand):
    help = "Run the site with its embedded worker."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_arguments(parser)
        parser.add_argument(
            "--web-only", action="store_true", help="leave jobs to `worker` and `scheduler`"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        listener = listen(options["host"], options["port"])
        prepare_database()
        serve(listener, partial(print, flush=True), web_only=options["web_only"])
