from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from common.commands import ResultCommand
from common.spreadsheets import csv_chunks
from common.templatetags.figures import figure
from review.management.arguments import add_rating_arguments, asked_in
from review.stats.mrmc import Estimate, Mrmc, Pair
from review.stats.rating_exports import imrmc_lines, mrmcaov_rows
from review.stats.table_analysis import (
    Conclusion,
    analyse_ratings,
    conclude,
    ratings_for,
    table_for,
)
from review.wording import TOO_SMALL


class Command(ResultCommand):
    help = "Obuchowski-Rockette analysis of a file with reader, treatment, case, truth, rating."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        add_rating_arguments(parser)
        parser.add_argument(
            "--write-mrmcaov", type=Path, metavar="FILE", help="write the ratings for MRMCaov"
        )
        parser.add_argument(
            "--write-imrmc", type=Path, metavar="FILE", help="write the ratings for iMRMC"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        asked = asked_in(options)
        table = table_for(options["file"], asked, options["encoding"])
        result = analyse_ratings(ratings_for(table, asked), asked)
        if path := options["write_mrmcaov"]:
            path.write_text("".join(csv_chunks(mrmcaov_rows(table))), "utf-8", newline="")
        if path := options["write_imrmc"]:
            path.write_text("".join(imrmc_lines(table)), "utf-8")
        conclusion = conclude(result, asked.margin)
        return result.model_dump(mode="json") | conclusion.model_dump(mode="json")

    def describe(self, result: dict[str, Any]) -> str:
        mrmc = Mrmc.model_validate(result)
        conclusion = Conclusion.model_validate(result)
        first, second = mrmc.treatments[:2]
        lines = [
            f"design: {mrmc.design}; covariance: {mrmc.covariance}",
            f"{mrmc.reader_count} readers, {mrmc.cases} cases; {mrmc.cases_left_out} left out",
            *(
                f"{mrmc.endpoint.label}, {name}: {estimate.value:.4f} ({_interval(estimate)})"
                for name, estimate in zip(mrmc.treatments, mrmc.estimates, strict=True)
            ),
            *(
                f"{pair.first} minus {pair.second}: {pair.difference:.4f} ({_interval(pair)})"
                for pair in mrmc.pairs
            ),
            f"all treatments: F {figure(mrmc.f, 4)}, df {figure(mrmc.df)}, p {figure(mrmc.p, 4)}",
            f"{first} against {second}: {conclusion.verdict}",
        ]
        if test := conclusion.non_inferiority:
            outcome = "shown" if test.is_shown else "not shown"
            lines.append(
                f"non-inferiority of {first} at a margin of {test.margin:g}: {outcome} "
                f"(one-sided p {figure(test.p, 4)})"
            )
        return "\n".join([*lines, *mrmc.notes, *[TOO_SMALL] * mrmc.is_small])


def _interval(of: Estimate | Pair) -> str:
    return f"95% CI {figure(of.ci_low, 4)} to {figure(of.ci_high, 4)}; SE {figure(of.se, 4)}"
