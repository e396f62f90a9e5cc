from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from accounts.datasets import dataset_named
from common.commands import ResultCommand
from common.refusal import Refusal
from curation.cohorts.exports import begin_export
from curation.cohorts.members import find_cohort
from curation.labels.datasheets import datasheet
from curation.labels.detailed_exports import attributes_csv, chexpert_csv
from curation.labels.forms import DescriptionForm
from curation.labels.label_exports import labels_csv
from curation.labels.label_sets import OPTIONS, label_job
from curation.labels.naming import mark_current
from curation.models import LabelSet
from jobs.terminal import run_here

TABLES = {"csv": labels_csv, "attributes": attributes_csv, "chexpert": chexpert_csv}


class Command(ResultCommand):
    help = "Build a label set from the dataset's tags and rules, and perhaps its suggestions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dataset", required=True)
        for name, choices in (
            ("policy", LabelSet.Policy),
            ("trust", LabelSet.Trust),
            ("uncertain", LabelSet.Uncertain),
        ):
            parser.add_argument(f"--{name}", choices=choices.values, default=choices.values[0])
        parser.add_argument(
            "--cohort",
            default=LabelSet.Cohort.ALL.value,
            help="adult-pa narrows the set as in TextRay; a cohort's name narrows the tables",
        )
        parser.add_argument(
            "--mask-unknowns",
            action="store_true",
            help="in a partly covered exam, mask the findings that are not positive",
        )
        parser.add_argument("--name", default="")
        parser.add_argument("--notes", default="")
        parser.add_argument(
            "--current", action="store_true", help="mark it as the set that exams and runs use"
        )
        parser.add_argument("--csv", type=Path, metavar="FILE", help="write the labels here too")
        parser.add_argument(
            "--attributes", type=Path, metavar="FILE", help="write each side, size and change here"
        )
        parser.add_argument(
            "--chexpert", type=Path, metavar="FILE", help="write CheXpert's 14 columns here"
        )
        parser.add_argument("--datasheet", type=Path, metavar="FILE", help="describe the set here")

    def run(self, **options: Any) -> dict[str, Any]:
        dataset = dataset_named(options["dataset"])
        if not DescriptionForm(options).is_valid():
            raise Refusal("A name has at most 80 characters, and a note 5,000.")
        chosen = {name: options[name] for name in (*OPTIONS, "name", "notes")}
        only = None
        if options["cohort"] not in LabelSet.Cohort.values:
            cohort = find_cohort(dataset, options["cohort"])
            if not any(options[option] for option in TABLES):
                raise Refusal("A cohort narrows the tables that are written. Add --csv FILE.")
            only, chosen["cohort"] = begin_export(cohort, None, "labels"), LabelSet.Cohort.ALL
        result = run_here(label_job(dataset, None, **chosen))
        label_set = LabelSet.objects.get(pk=result["label_set"])
        if options["current"]:
            mark_current(label_set, None)
        if options["datasheet"]:
            options["datasheet"].write_text(datasheet(label_set), encoding="utf-8")
        for option, write in TABLES.items():
            if options[option]:
                with options[option].open("w", encoding="utf-8", newline="") as file:
                    file.writelines(write(label_set, only=only))
        return result

    def describe(self, result: dict[str, Any]) -> str:
        summary = (
            "Label set {label_set}: {exams:,} exams, {normal:,} normal and {abnormal:,} abnormal."
        )
        advice = "" if result["exams"] else " Tag sentences first, or add --trust suggestions."
        return summary.format(**result) + advice
