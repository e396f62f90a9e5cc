from typing import Any

from django.core.management import CommandParser

from accounts.datasets import dataset_named
from common.commands import ResultCommand
from common.refusal import Refusal
from common.templatetags.figures import figure
from jobs.terminal import run_here
from ml.presets import PRESETS
from training.runs import create_run, parse_overrides


class Command(ResultCommand):
    help = "Train a model on a label set, and report its test metrics."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--preset", required=True, choices=list(PRESETS))
        parser.add_argument("--label-set", type=int, help="its number; by default the newest")
        parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")

    def run(self, **options: Any) -> dict[str, Any]:
        label_sets = dataset_named(options["dataset"]).label_sets.all()
        if options["label_set"] is not None:
            label_sets = label_sets.filter(pk=options["label_set"])
        label_set = label_sets.first()
        if label_set is None:
            raise Refusal("The dataset has no such label set. `labels` builds one.")
        run = create_run(label_set, None, options["preset"], parse_overrides(options["set"]))
        run_here(run.job)
        run.refresh_from_db()
        aucs = {finding["name"]: finding["auc"] for finding in run.results["findings"]}
        summary = run.results["summary"]
        return {"run": run.pk, "test": {**summary, "auc": aucs, "mean_auc": summary["auc"]}}

    def describe(self, result: dict[str, Any]) -> str:
        test = result["test"]
        lines = [f"Run {result['run']}, on the test split:"]
        lines += [
            f"  {name.upper():<30}{figure(test[name])}" for name in ("nll", "dice", "pess", "pcss")
        ]
        lines += [f"  AUC {name:<26}{figure(auc)}" for name, auc in test["auc"].items()]
        return "\n".join(lines)
