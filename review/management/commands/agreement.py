from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from common.commands import ResultCommand
from common.templatetags.figures import figure, signed
from corpus.reading_arguments import add_encoding_argument
from review.stats.agreement import FindingAgreement
from review.stats.grade_files import agreement_of_file


class Command(ResultCommand):
    help = "TextRay's agreement table from a file with the columns case, reader, finding, answer."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        add_encoding_argument(parser)
        parser.add_argument(
            "--model", default="", metavar="NAME", help="the reader that is a model"
        )
        parser.add_argument(
            "--report", default="", metavar="NAME", help="the reader that is the report"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        rows = agreement_of_file(
            options["file"], options["model"], options["report"], options["encoding"]
        )
        return {row.finding: row.model_dump(mode="json") for row in rows}

    def describe(self, result: dict[str, Any]) -> str:
        rows = [FindingAgreement.model_validate(row) for row in result.values()]
        lines = [f"{'finding':<28} cases    report   readers     model  difference (95% CI)"]
        for row in rows:
            rates = (row.report_aar, row.readers_aar, row.model_aar)
            columns = "".join(f"{figure(rate):>10}" for rate in rates)
            difference = signed(row.delta)
            if row.ci_low is not None:
                difference += f" ({signed(row.ci_low)}, {signed(row.ci_high)}) {row.verdict}"
            lines.append(f"{row.finding:<28}{row.cases:>6}{columns}  {difference}")
        lines += [f"{row.finding}: {warning}" for row in rows for warning in row.warnings]
        return "\n".join(lines)
