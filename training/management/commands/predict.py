from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from common.commands import ResultCommand
from common.refusal import Refusal
from corpus.reading_arguments import add_reading_arguments, read_options
from jobs.terminal import progress_bar
from training.models import Run
from training.new_exams import score_paths


class Command(ResultCommand):
    help = "Score exams with a finished run, without adding them to a dataset."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--run", type=int, required=True)
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        add_reading_arguments(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        run = Run.objects.filter(pk=options["run"]).first()
        if run is None:
            raise Refusal(f"There is no run {options['run']}. `train` prints a run's number.")
        with progress_bar("Predict") as progress:
            paths = [path.resolve() for path in options["paths"]]
            scored = score_paths(run, paths, read_options(options), progress)
        return scored.model_dump(mode="json", exclude={"fingerprints"})

    def describe(self, result: dict[str, Any]) -> str:
        lines = []
        for exam, probabilities in result["predictions"].items():
            likeliest = sorted(probabilities, key=probabilities.get, reverse=True)[:3]
            lines.append(f"{exam}: " + ", ".join(f"{n} {probabilities[n]:.0%}" for n in likeliest))
        lines += ["Rejected {item}: {cause}".format(**each) for each in result["rejected"]]
        return "\n".join(lines + [f"Warning: {warning}" for warning in result["warnings"]])
