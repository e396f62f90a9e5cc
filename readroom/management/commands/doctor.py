import contextlib
import itertools
import json
import textwrap
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import Error
from tqdm import tqdm

from common.commands import prepare_database
from readroom.doctor.checks import machine_checks, site_checks
from readroom.doctor.outcomes import Check, verdict


class Command(BaseCommand):
    help = "Check the site and this machine, and say what to do about each failure."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.add_argument(
            "--encoder",
            action="append",
            default=[],
            metavar="NAME",
            help="try this image encoder, and download it if need be",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        with contextlib.suppress(CommandError, Error, OSError):  # The checks will say why.
            prepare_database()
        pending = itertools.chain(site_checks(), machine_checks(options["encoder"]))
        try:
            checks = list(tqdm(pending, bar_format="Checked {n} in {elapsed}", mininterval=0))
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        ok = all(check.ok for check in checks)
        if options["json"]:
            self.stdout.write(json.dumps({"ok": ok, "checks": [c.model_dump() for c in checks]}))
        else:
            self.stdout.write("\n".join([*map(_describe, checks), verdict(checks)]))
        if not ok:
            raise SystemExit(1)


def _describe(check: Check) -> str:
    margin = " " * 12
    lines = [textwrap.fill(line, 88) for line in f"{check.name}: {check.message}".splitlines()]
    return f"{check.state:<12}" + textwrap.indent("\n".join(lines), margin).lstrip()
