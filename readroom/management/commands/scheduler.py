from typing import Any

from django.core.management import BaseCommand, CommandParser

from common.commands import prepare_database
from readroom.supervisor import add_alive_argument, stop_on_signals, supervise


class Command(BaseCommand):
    help = "Restart silent jobs, resend lost ones and tidy up, also while every worker is away."

    def add_arguments(self, parser: CommandParser) -> None:
        add_alive_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_database()
        stop = stop_on_signals()
        print("Watching jobs (Ctrl-C stops it).", flush=True)
        supervise([], stop, options["alive_file"])
