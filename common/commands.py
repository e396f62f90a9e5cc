"""What every Readroom command does around its own work."""

import json
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import OperationalError
from filelock import FileLock

from common.refusal import Refusal
from common.schema import migrate


def prepare_database() -> None:
    try:
        with FileLock(settings.READROOM_HOME / "migrate.lock"):
            migrate()
    except OperationalError as error:
        raise CommandError(f"The database cannot be used: {error}") from None


class ResultCommand(BaseCommand):
    """A command that ends with a result: JSON with `--json`, else a few lines for a person."""

    requires_system_checks = ()

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        return parser

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_database()
        try:
            result = self.run(**options)
        except (Refusal, OSError) as error:
            raise CommandError(str(error)) from None
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        as_json = options["json"]
        self.stdout.write(json.dumps(result, allow_nan=False) if as_json else self.describe(result))

    def run(self, **options: Any) -> dict[str, Any]:
        raise NotImplementedError

    def describe(self, result: dict[str, Any]) -> str:
        raise NotImplementedError
