from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from common.commands import ResultCommand
from corpus.reading_arguments import add_encoding_argument
from review.charts import power_plot
from review.stats.mrmc import COVARIANCES, DELONG
from review.stats.power import USUAL_POWER, USUAL_SECONDS, Plan, plan_study
from review.stats.rating_files import read_ratings


class Command(ResultCommand):
    help = "The fewest cases for a reader study of two treatments, from a pilot as `mrmc` takes it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--readers", type=int, required=True, metavar="N")
        parser.add_argument("--effect", type=float, required=True, help="a difference in AUC")
        parser.add_argument("--power", type=float, default=USUAL_POWER)
        parser.add_argument(
            "--seconds", type=float, default=USUAL_SECONDS, help="to rate one case once"
        )
        parser.add_argument("--covariance", choices=COVARIANCES, default=DELONG)
        parser.add_argument(
            "--plot", type=Path, metavar="FILE", help="write the power curves as SVG"
        )
        add_encoding_argument(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        plan = plan_study(
            read_ratings(options["file"], options["encoding"]),
            options["readers"],
            options["effect"],
            options["power"],
            options["seconds"],
            options["covariance"],
        )
        if options["plot"]:
            options["plot"].write_bytes(power_plot(plan).content)
        return plan.model_dump(mode="json")

    def describe(self, result: dict[str, Any]) -> str:
        plan = Plan.model_validate(result)
        lines = []
        if plan.cases:
            lines = [
                f"{plan.readers} readers need {plan.cases} cases, {plan.positives} positive",
                f"power {plan.power:.3f} for a difference in AUC of {plan.effect:g}",
                f"{plan.hours:.1f} hours of reading in all, at {plan.seconds:g} seconds a rating",
            ]
        return "\n".join(lines + plan.notes)
