from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from common.commands import ResultCommand
from common.refusal import Refusal
from review.management.arguments import add_rating_arguments, asked_in
from review.plan_charts import power_plot
from review.stats.pilots import Assumptions, Pilot, assumed_pilot, pilot_of
from review.stats.power import USUAL_POWER, USUAL_SECONDS, Aims, Plan, plan_study
from review.stats.table_analysis import ratings_for, table_for
from review.wording import plan_sentences

ASSUMED = {
    "expected": "the readers' AUC, sensitivity or specificity; it takes the place of a file",
    "positive_share": "of the cases",
    "gain_sd": "how much the true difference varies between readers",
    "own_correlation": "r1, of one reader's figures under the two treatments",
    "shared_correlation": "r2 - r3, of different readers' figures",
}


class Command(ResultCommand):
    help = "The fewest cases for a reader study of two treatments, from a pilot or assumptions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, nargs="?", help="a pilot, as `mrmc` takes it")
        parser.add_argument("--readers", type=int, required=True, metavar="N")
        parser.add_argument(
            "--effect", type=float, required=True, help="the true difference in the endpoint"
        )
        parser.add_argument("--power", type=float, default=USUAL_POWER)
        parser.add_argument("--groups", type=int, default=1, help="of a split-plot study")
        parser.add_argument(
            "--seconds", type=float, default=USUAL_SECONDS, help="to rate one case once"
        )
        parser.add_argument(
            "--plot", type=Path, metavar="FILE", help="write the power curves as SVG"
        )
        add_rating_arguments(parser)
        without_pilot = parser.add_argument_group("without a pilot")
        for name, meaning in ASSUMED.items():
            without_pilot.add_argument(f"--{name.replace('_', '-')}", type=float, help=meaning)

    def run(self, **options: Any) -> dict[str, Any]:
        aims = Aims.model_validate(options | {"wanted_power": options["power"]})
        plan = plan_study(_pilot(options), aims)
        if options["plot"]:
            options["plot"].write_bytes(power_plot(plan).content)
        return plan.model_dump(mode="json")

    def describe(self, result: dict[str, Any]) -> str:
        plan = Plan.model_validate(result)
        return "\n".join(plan_sentences(plan) + plan.notes)


def _pilot(options: dict[str, Any]) -> Pilot:
    assumed = {name: options[name] for name in ASSUMED if options[name] is not None}
    if options["file"] and not assumed:
        asked = asked_in(options)
        table = table_for(options["file"], asked, options["encoding"])
        return pilot_of(ratings_for(table, asked), asked.covariance, asked.endpoint)
    if "expected" in assumed and not options["file"]:
        return assumed_pilot(Assumptions(endpoint=options["endpoint"], **assumed))
    raise Refusal("Give either a pilot's file, or --expected and any other assumptions.")
