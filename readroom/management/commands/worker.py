from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from common.commands import prepare_database
from readroom.supervised_worker import SLOTS
from readroom.supervisor import add_alive_argument, stop_on_signals, supervise


class Command(BaseCommand):
    help = "Run workers without the site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--queues", nargs="+", default=list(SLOTS), metavar="QUEUE", help="cpu, gpu or both"
        )
        add_alive_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        queues = sorted(set(",".join(options["queues"]).split(",")))
        if not SLOTS.keys() >= set(queues):
            raise CommandError(f"Choose queues from: {', '.join(SLOTS)}.")
        prepare_database()
        stop = stop_on_signals()
        print(f"Working on: {', '.join(queues)} (Ctrl-C stops it).", flush=True)
        supervise(queues, stop, options["alive_file"])
