from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from catalog.datasets import found_or_created, ontology_for
from catalog.importing import create_import, start_import
from common.commands import ResultCommand
from common.refusal import Refusal
from common.uploads import discard_uploads
from corpus.reading_arguments import add_reading_arguments, read_options
from curation.models import LabelSet
from curation.ontology.ontology_files import SHIPPED
from jobs.terminal import run_here

SHOWN_REJECTIONS = 100


class Command(ResultCommand):
    help = "Add reports, images and ready labels to a dataset, which is created if it is new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--ontology", choices=list(SHIPPED), help="for a new dataset")
        add_reading_arguments(parser)
        parser.add_argument(
            "--split", choices=["80-10-10", "70-10-20"], default="", help="in place of the source's"
        )
        parser.add_argument(
            "--keep-non-chest",
            action="store_true",
            help="use images whose headers name another body part, and set none aside",
        )
        parser.add_argument(
            "--attribute",
            action="append",
            metavar="NAME",
            help='a column to keep, such as site; by default they are found; "" keeps none',
        )
        parser.add_argument(
            "--keep-missing-images",
            action="store_true",
            help="take ChestX-ray14's rows whose images are missing too",
        )
        ready = parser.add_argument_group("ready labels")
        ready.add_argument(
            "--label-column",
            action="append",
            metavar="NAME",
            help='by default they are found; "" takes none',
        )
        ready.add_argument("--blank", choices=["absent", "masked"], default="")
        ready.add_argument("--uncertain", choices=LabelSet.Uncertain.values, default="present")
        ready.add_argument("--cohort", choices=LabelSet.Cohort.values, default="all")

    def run(self, **options: Any) -> dict[str, Any]:
        paths = [path.resolve() for path in options["paths"]]
        if missing := [path for path in paths if not path.exists()]:
            raise Refusal(f"{missing[0]} does not exist.")
        reading = read_options(
            options,
            label_columns=options["label_column"],
            attribute_columns=options["attribute"],
            keep_missing_images=options["keep_missing_images"],
            blank=options["blank"],
            split=options["split"],
        )
        dataset = found_or_created(options["dataset"], options["ontology"] or ontology_for(paths))
        source = create_import(
            dataset,
            paths,
            reading,
            options["keep_non_chest"],
            uncertain=options["uncertain"],
            cohort=options["cohort"],
        )
        job, refresh = start_import(source, None)
        try:
            counts = run_here(job)
        except Refusal:
            discard_uploads([source.scratch])
            raise
        run_here(refresh)
        rejected = list(source.rejections.values("item", "cause"))
        return counts | {"import": source.pk, "rejected": rejected}

    def describe(self, result: dict[str, Any]) -> str:
        rejected = result["rejected"]
        lines = ["Rejected {item}: {cause}".format(**each) for each in rejected[:SHOWN_REJECTIONS]]
        if len(rejected) > SHOWN_REJECTIONS:
            lines.append(f"... and {len(rejected) - SHOWN_REJECTIONS:,} more, which --json lists.")
        lines += [f"Warning: {warning}" for warning in result["warnings"]]
        left_out = list(result["columns_left_out"].items())[:SHOWN_REJECTIONS]
        lines += [f"The column {name!r} was not kept: {why}." for name, why in left_out]
        if kept := result["attribute_columns"]:
            lines.append(f"Kept as attributes: {', '.join(kept)}. --attribute NAME chooses others.")
        summary = "Added {exams:,} exams, {reports:,} reports and {images:,} images."
        lines.append(f"{summary.format(**result)} Rejected: {len(rejected):,}.")
        if "label_set" in result:
            lines.append(f"Its labels are label set {result['label_set']}.")
        return "\n".join(lines)
