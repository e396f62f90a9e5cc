from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from common.commands import ResultCommand
from common.templatetags.figures import figure, signed
from review.stats.grade_files import agreement_of_file


class Command(ResultCommand):
    help = "TextRay's agreement table from a file with the columns case, reader, finding, answer."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--model", default="", metavar="NAME", help="the reader that is a model"
        )
        parser.add_argument(
            "--report", default="", metavar="NAME", help="the reader that is the report"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        return agreement_of_file(options["file"], options["model"], options["report"])

    def describe(self, result: dict[str, Any]) -> str:
        lines = [f"{'finding':<28} cases    report   readers     model  difference (95% CI)"]
        for finding, row in result.items():
            rates = "".join(
                f"{figure(row[f'{who}_aar']):>10}" for who in ("report", "readers", "model")
            )
            delta, low, high = (signed(row[name]) for name in ("delta", "ci_low", "ci_high"))
            difference = f"{delta} ({low}, {high}) {row['verdict']}" if row["verdict"] else delta
            lines.append(f"{finding:<28}{row['cases']:>6}{rates}  {difference}")
        lines += [
            f"{finding}: {warning}"
            for finding, row in result.items()
            for warning in row["warnings"]
        ]
        return "\n".join(lines)
