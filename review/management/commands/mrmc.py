from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from common.commands import ResultCommand
from common.templatetags.figures import figure
from corpus.reading_arguments import add_encoding_argument
from review.stats.mrmc import COVARIANCES, DELONG, Mrmc, analyse_mrmc
from review.stats.rating_files import read_ratings
from review.stats.standalone import Standalone, compare_with_readers


class Command(ResultCommand):
    help = "Obuchowski-Rockette analysis of a file with reader, treatment, case, truth, rating."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--covariance", choices=COVARIANCES, default=DELONG)
        parser.add_argument(
            "--model", default="", metavar="NAME", help="the reader that is a model on its own"
        )
        add_encoding_argument(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        ratings = read_ratings(options["file"], options["encoding"])
        if options["model"]:
            standalone = compare_with_readers(ratings, options["model"], options["covariance"])
            return standalone.model_dump(mode="json")
        return analyse_mrmc(*ratings, options["covariance"]).model_dump(mode="json")

    def describe(self, result: dict[str, Any]) -> str:
        if "model" in result:
            return "\n".join(_standalone_lines(Standalone.model_validate(result)))
        return "\n".join(_treatment_lines(Mrmc.model_validate(result)))


def _treatment_lines(mrmc: Mrmc) -> list[str]:
    return [
        f"design: {mrmc.design}; covariance: {mrmc.covariance}",
        f"{mrmc.ratings} ratings of {mrmc.cases} cases; {mrmc.cases_left_out} cases left out",
        *(f"AUC, {name}: {auc:.4f}" for name, auc in zip(mrmc.treatments, mrmc.auc, strict=True)),
        f"{mrmc.treatments[0]} minus {mrmc.treatments[1]}: {_difference(mrmc)}",
        f"all treatments: F {figure(mrmc.f, 4)}, df {figure(mrmc.df)}, p {figure(mrmc.p, 4)}",
        *mrmc.notes,
    ]


def _standalone_lines(result: Standalone) -> list[str]:
    return [
        f"{result.cases} cases; {result.cases_left_out} left out; covariance: {result.covariance}",
        f"AUC, {result.model}: {result.model_auc:.4f}",
        f"AUC, mean of the readers: {result.readers_auc:.4f}",
        f"model minus readers: {_difference(result)}",
        f"df {figure(result.df)}, p {figure(result.p, 4)}",
        *result.notes,
    ]


def _difference(result: Mrmc | Standalone) -> str:
    interval = f"{figure(result.ci_low, 4)} to {figure(result.ci_high, 4)}"
    return f"{result.difference:.4f} (95% CI {interval}; SE {result.se:.4f})"
