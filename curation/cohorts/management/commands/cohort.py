import re
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from accounts.datasets import dataset_named
from accounts.models import Dataset
from common.commands import ResultCommand
from common.refusal import Refusal
from corpus.attribute_text import number_in
from corpus.formats.tables import squash
from corpus.models import Split
from curation.cohorts import defining
from curation.cohorts.criteria import Criteria, checked_criteria, phrases_in
from curation.cohorts.exports import CSV, PARQUET, export_cohort
from curation.cohorts.id_lists import EXAMS, PATIENTS, IdList, match_file
from curation.cohorts.members import find_cohort
from curation.cohorts.models import Cohort
from curation.models import LabelSet
from jobs.terminal import run_here
from ml.files import replacing

ATTRIBUTE = re.compile(r"(.+?)(!=|>=|<=|=)(.+)", re.DOTALL)
PARTS = {"=": "one_of", "!=": "none_of", ">=": "at_least", "<=": "at_most"}
MANIFESTS = {".csv": CSV, ".parquet": PARQUET}


class Command(ResultCommand):
    help = "Make a cohort, or show one that exists, and perhaps write its manifest."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--notes", default="")
        parser.add_argument("--label-set", type=int, help="by default the current one")
        parser.add_argument(
            "--manifest",
            type=Path,
            metavar="FILE",
            help="a .csv or .parquet; it freezes the cohort",
        )
        add = parser.add_argument_group("criteria", "Lists have commas between.").add_argument
        add("--every-exam", action="store_true", help="make a cohort without any criterion")
        for end in ("from", "to"):
            add(f"--date-{end}", metavar="YYYY-MM-DD")
            add(f"--age-{end}", type=int, metavar="YEARS")
        add(
            "--sexes", type=lambda typed: phrases_in(typed.upper()), action="extend", help="F, M, O"
        )
        add(
            "--splits",
            type=lambda typed: phrases_in(typed.lower()),
            action="extend",
            help=", ".join(Split.values),
        )
        add("--frontal", choices=["any", "PA", "AP", "none"])
        add("--lateral", choices=["any", "none"])
        add(
            "--attribute",
            action="append",
            default=[],
            help="as in site=North, site!=South, bmi>=30 or bmi<=40; repeat it for more values",
        )
        add("--labels", choices=["any", "normal", "abnormal"])
        for kind in ("findings", "words"):
            for how_many in ("any", "all", "no"):
                add(f"--{how_many}-{kind}", type=phrases_in, action="extend", metavar="LIST")
        add("--ids", type=Path, metavar="FILE", help="a list, or a table with a column of ids")
        add("--ids-of", choices=[EXAMS, PATIENTS], default=EXAMS)
        add("--listed", choices=["only", "except"], help="what to do with those in --ids")
        add("--per-patient", choices=["first", "latest", "random"])
        add("--sample", type=int, metavar="N")
        add("--seed", type=int)

    def run(self, **options: Any) -> dict[str, Any]:
        dataset = dataset_named(options["dataset"])
        path = options["manifest"]
        if path and path.suffix.lower() not in MANIFESTS:
            raise Refusal("A manifest's name ends in .csv or .parquet.")
        label_set = _label_set(dataset, options["label_set"])
        given = {f: options[f] for f in Criteria.model_fields if options.get(f) is not None}
        if options["attribute"]:
            given["attributes"] = _attribute_criteria(options["attribute"])
        listed: IdList | None = None
        if options["ids"]:
            listed = match_file(dataset, options["ids"], options["ids_of"])

        if given or listed or options["every_exam"]:
            criteria = checked_criteria(given)
            definition = defining.Definition(
                options["name"], criteria, options["notes"], label_set, listed
            )
            cohort = defining.create_cohort(dataset, None, definition)
            if not cohort.is_frozen:
                defining.select_again(cohort, None)
        else:
            cohort = find_cohort(dataset, options["name"])
        if not cohort.is_selected:
            run_here(cohort.job)
            cohort.refresh_from_db()
        if path:
            with replacing(path) as draft, draft.open("wb") as file:
                file.writelines(
                    export_cohort(cohort, None, MANIFESTS[path.suffix.lower()], label_set)
                )
        return _result(cohort, listed)

    def describe(self, result: dict[str, Any]) -> str:
        lines = []
        for step in result["flow"]:
            line = "{exams:>10,}  {text}".format(**step)
            if step["left_out"]:
                unknown = f", {step['unknown']:,} of them as not known" if step["unknown"] else ""
                line += f" ({step['left_out']:,} left out{unknown})"
            lines.append(line)
        if unmatched := result["unmatched"]:
            lines.append(f"Listed ids that name nothing, which --json lists: {len(unmatched):,}.")
        summary = "Cohort {cohort}, {name}: {exams:,} exams of {patients:,} patients."
        if result["frozen"]:
            summary += " It is frozen."
        return "\n".join([*lines, summary.format(**result)])


def _label_set(dataset: Dataset, pk: int | None) -> LabelSet | None:
    if pk is None:
        return None
    label_set = dataset.label_sets.filter(pk=pk).first()
    if label_set is None:
        raise Refusal(f"This dataset has no label set {pk}.")
    return label_set


def _attribute_criteria(typed: list[str]) -> list[dict[str, Any]]:
    criteria: dict[str, dict[str, Any]] = {}
    for each in typed:
        if not (match := ATTRIBUTE.fullmatch(each)):
            raise Refusal(f"Write an attribute as NAME=VALUE, or with !=, >= or <=, not {each!r}.")
        name, sign, value = match.groups()
        criterion = criteria.setdefault(squash(name), {"name": name})
        if sign in ("=", "!="):
            criterion.setdefault(PARTS[sign], []).append(value)
        else:
            criterion[PARTS[sign]] = number_in(value)
    return list(criteria.values())


def _result(cohort: Cohort, listed: IdList | None) -> dict[str, Any]:
    return {
        "cohort": cohort.pk,
        "name": cohort.name,
        "exams": cohort.makeup.exams,
        "patients": cohort.makeup.patients,
        "splits": cohort.makeup.splits,
        "frozen": cohort.is_frozen,
        "flow": cohort.stored_flow,
        "unmatched": listed.unmatched if listed else [],
    }
