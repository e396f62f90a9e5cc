from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from common.commands import ResultCommand
from common.templatetags.figures import figure
from review.stats.grade_files import mrmc_of_file
from review.stats.mrmc import COVARIANCES


class Command(ResultCommand):
    help = "Obuchowski-Rockette analysis of a file with reader, treatment, case, truth, rating."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--covariance", choices=COVARIANCES, default=COVARIANCES[0])

    def run(self, **options: Any) -> dict[str, Any]:
        return mrmc_of_file(options["file"], options["covariance"])

    def describe(self, result: dict[str, Any]) -> str:
        lines = [
            f"{result['cases']} cases; {result['cases_left_out']} left out for a missing rating"
        ]
        lines += [
            f"AUC, {name}: {auc:.4f}"
            for name, auc in zip(result["treatments"], result["auc"], strict=True)
        ]
        names = ("difference", "ci_low", "ci_high", "se", "f", "df", "p")
        return "\n".join(lines + [f"{name}: {figure(result[name], 4)}" for name in names])
