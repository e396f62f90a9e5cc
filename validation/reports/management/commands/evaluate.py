from typing import Any

from django.core.management import CommandParser
from tabulate import tabulate

from accounts.datasets import dataset_named
from accounts.models import Dataset
from common.commands import ResultCommand
from curation.cohorts.members import find_cohort
from jobs.terminal import run_here
from validation.reports.label_references import LABEL_SET, usual_reference
from validation.reports.models import Validation
from validation.reports.references import KINDS
from validation.reports.results import FindingResult
from validation.reports.validations import create_validation
from validation.reports.wording import caveats, opening
from validation.scores.lookup import find_model

HEADER = ["finding", "exams", "positives", "AUC", "95% from", "to"]


class Command(ResultCommand):
    help = "Validate a model: its scores on a cohort, against a label set or another reference."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--model", required=True, help="its name, or as in 'run 3'")
        parser.add_argument(
            "--cohort", help="by default the exams that the model lists, or a run's test split"
        )
        reference = parser.add_mutually_exclusive_group()
        for kind in KINDS:
            usual = "; by default the current one" if kind == LABEL_SET else ""
            reference.add_argument(
                f"--{kind}", dest=kind, type=int, metavar="N", help=f"the reference's number{usual}"
            )
        parser.add_argument("--against", metavar="MODEL", help="compare with this model")
        parser.add_argument(
            "--attribute", action="append", metavar="NAME", help="form subgroups by this one"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        dataset = dataset_named(options["dataset"])
        started = create_validation(
            find_model(dataset, options["model"]),
            None,
            *_reference(dataset, options),
            cohort=find_cohort(dataset, options["cohort"]) if options["cohort"] else None,
            other_model=find_model(dataset, options["against"]) if options["against"] else None,
            attributes=options["attribute"],
        )
        run_here(started.job)
        validation = Validation.objects.get(pk=started.pk)
        return {
            "validation": validation.pk,
            "findings": {each.name: _figures(each) for each in validation.results.findings},
            "summary": opening(validation),
            "caveats": caveats(validation),
        }

    def describe(self, result: dict[str, Any]) -> str:
        columns = ("exams", "positives", "auc", "ci_low", "ci_high")
        rows = [[name, *map(own.get, columns)] for name, own in result["findings"].items()]
        table = tabulate(rows, HEADER, floatfmt=".3f", intfmt=",", missingval="undefined")
        where = f"The whole report is validation {result['validation']}, under Validate."
        return "\n\n".join([*result["summary"], *result["caveats"], table, where])


def _reference(dataset: Dataset, options: dict[str, Any]) -> tuple[str, int]:
    for kind in KINDS:
        if options[kind] is not None:
            return kind, options[kind]
    return LABEL_SET, usual_reference(dataset).pk


def _figures(finding: FindingResult) -> dict[str, Any]:
    auc = finding.auc
    return {
        "exams": finding.exams,
        "positives": finding.positives,
        "auc": auc.value if auc else None,
        "ci_low": auc.low if auc else None,
        "ci_high": auc.high if auc else None,
        "patients": finding.patients,
        "unscored": finding.unscored,
    }
