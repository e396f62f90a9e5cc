from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from common.commands import ResultCommand
from common.templatetags.figures import figure
from corpus.reading_arguments import add_encoding_argument
from review.stats.grade_files import mrmc_of_file
from review.stats.mrmc import COVARIANCES, DELONG, Mrmc


class Command(ResultCommand):
    help = "Obuchowski-Rockette analysis of a file with reader, treatment, case, truth, rating."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        add_encoding_argument(parser)
        parser.add_argument("--covariance", choices=COVARIANCES, default=DELONG)

    def run(self, **options: Any) -> dict[str, Any]:
        result = mrmc_of_file(options["file"], options["covariance"], options["encoding"])
        return result.model_dump(mode="json")

    def describe(self, result: dict[str, Any]) -> str:
        mrmc = Mrmc.model_validate(result)
        lines = [
            f"design: {mrmc.design}; covariance: {mrmc.covariance}",
            f"{mrmc.ratings} ratings of {mrmc.cases} cases; {mrmc.cases_left_out} cases left out",
        ]
        for name, auc in zip(mrmc.treatments, mrmc.auc, strict=True):
            lines.append(f"AUC, {name}: {auc:.4f}")
        lines += [
            f"{mrmc.treatments[0]} minus {mrmc.treatments[1]}: {figure(mrmc.difference, 4)}",
            f"95% CI: {figure(mrmc.ci_low, 4)} to {figure(mrmc.ci_high, 4)}; SE {mrmc.se:.4f}",
            f"all treatments: F {figure(mrmc.f, 4)}, df {figure(mrmc.df)}, p {figure(mrmc.p, 4)}",
        ]
        return "\n".join(lines + mrmc.notes)
