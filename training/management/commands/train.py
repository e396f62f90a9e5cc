import dataclasses
from typing import Any

from django.core.management import CommandParser

from accounts.datasets import dataset_named
from common.commands import ResultCommand
from common.refusal import Refusal
from common.templatetags.figures import figure
from curation.cohorts.members import find_cohort
from curation.labels.naming import current_label_set
from jobs.terminal import run_here
from ml.presets import PRESETS
from training.checkpoint_figures import checkpoint_figures, checkpoint_note
from training.models import Run
from training.runs import create_run, parse_overrides


class Command(ResultCommand):
    help = "Train a model on a label set, and report its test metrics."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--preset", required=True, choices=list(PRESETS))
        parser.add_argument("--label-set", type=int, help="its number; by default the newest")
        parser.add_argument("--cohort", help="its name or number; by default every exam")
        parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")

    def run(self, **options: Any) -> dict[str, Any]:
        dataset = dataset_named(options["dataset"])
        if options["label_set"] is None:
            label_set = current_label_set(dataset)
        else:
            label_set = dataset.label_sets.filter(pk=options["label_set"]).first()
        if label_set is None:
            raise Refusal("The dataset has no such label set. `labels` builds one.")
        cohort = None if options["cohort"] is None else find_cohort(dataset, options["cohort"])
        overrides = parse_overrides(options["set"])
        run = create_run(label_set, None, options["preset"], overrides, cohort=cohort)
        run_here(run.job)
        run = Run.objects.get(pk=run.pk)
        results = run.results
        test = dataclasses.asdict(results.summary)
        test["mean_auc"] = results.summary.auc
        test["auc"] = {finding.name: finding.auc for finding in results.findings}
        return {
            "run": run.pk,
            "test": test,
            "best_epoch": results.best_epoch,
            "summary_epochs": results.summary_epochs,
        }

    def describe(self, result: dict[str, Any]) -> str:
        results = Run.objects.get(pk=result["run"]).results
        lines = [f"Run {result['run']}, on the test split:"]
        for each in checkpoint_figures(results):
            epoch = f"  (epoch {each.epoch})" if results.mixes_checkpoints else ""
            lines.append(f"  {each.name:<34}{figure(each.reported)}{epoch}")
        lines += [f"  AUC {each.name:<29} {figure(each.auc)}" for each in results.findings]
        return "\n".join([*lines, checkpoint_note(results)])
