import contextlib
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from accounts.datasets import dataset_named
from common.commands import ResultCommand
from common.refusal import Refusal
from jobs.terminal import run_here
from validation.scores.choices import Choices, Layout, Repeats, parse_columns, parse_thresholds
from validation.scores.importing import create_import, discard_import, start_import
from validation.scores.reading import findings_of
from validation.scores.results import ScoresImported

SHOWN_REJECTIONS = 20


class Command(ResultCommand):
    help = "Add a model to a dataset, from a table of the scores that it gave the exams."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--model", required=True, metavar="NAME")
        parser.add_argument("--model-version", default="", metavar="VERSION")
        parser.add_argument("--notes", default="")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="NAME=FINDING[+FINDING]",
            help="what a column stands for; NAME= leaves it out",
        )
        parser.add_argument(
            "--threshold",
            action="append",
            default=[],
            metavar="[NAME=]VALUE",
            help="the maker's threshold, for one column or finding or for all",
        )
        parser.add_argument(
            "--not-probabilities", action="store_true", help="though they lie between 0 and 1"
        )
        parser.add_argument("--simulated", action="store_true", help="no real model gave them")
        table = parser.add_argument_group("reading the table")
        table.add_argument("--id-column", default="", metavar="NAME")
        table.add_argument("--finding-column", default="", metavar="NAME", help="of a long table")
        table.add_argument("--score-column", default="", metavar="NAME", help="of a long table")
        table.add_argument(
            "--repeats",
            choices=[each.value for each in Repeats],
            default=Repeats.UNSCORED.value,
            help="what an exam gets if its rows disagree",
        )
        table.add_argument("--encoding", default="")

    def run(self, **options: Any) -> dict[str, Any]:
        path = options["file"].resolve()
        if not path.is_file():
            raise Refusal(f"{path} is not a file.")
        choices = Choices(
            name=options["model"],
            version=options["model_version"],
            notes=options["notes"],
            is_simulated=options["simulated"],
            not_probabilities=options["not_probabilities"],
            layout=Layout(**{name: options[name] for name in Layout.model_fields}),
            findings=parse_columns(options["column"]),
            thresholds=parse_thresholds(options["threshold"]),
        )
        source = create_import(dataset_named(options["dataset"]), path)
        try:
            result = ScoresImported.model_validate(run_here(start_import(source, None, choices)))
        except (Refusal, KeyboardInterrupt):
            with contextlib.suppress(Refusal):  # A worker has taken it over.
                discard_import(source)
            raise
        model = source.dataset.models.get(pk=result.model_id)
        return {
            "model": model.full_name,
            "id": model.pk,
            "is_new": result.is_new,
            **result.tally.model_dump(),
            "findings": {
                each.name: each.model_dump(mode="json", include={"columns", "scale", "threshold"})
                for each in findings_of(model)
            },
            "rejected": list(source.rejections.values("item", "cause")),
            "warnings": result.warnings,
        }

    def describe(self, result: dict[str, Any]) -> str:
        rejected = result["rejected"]
        lines = [
            f"{name}: {', '.join(each['columns'])} ({each['scale']})"
            for name, each in result["findings"].items()
        ]
        lines += ["{item}: {cause}".format(**each) for each in rejected[:SHOWN_REJECTIONS]]
        if len(rejected) > SHOWN_REJECTIONS:
            lines.append(f"... and {len(rejected) - SHOWN_REJECTIONS:,} more, which --json lists.")
        lines += [f"Warning: {warning}" for warning in result["warnings"]]
        summary = (
            "{model} has scores for {exams:,} exams. Listed without a score: {unscored:,}. "
            "Not in the table: {missing:,}. Rows that name no exam: {unmatched:,}."
        )
        lines.append(summary.format(**result))
        if not result["is_new"]:
            lines.append("It had the same scores already, so nothing was added.")
        return "\n".join(lines)
