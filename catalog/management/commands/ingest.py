from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from accounts.datasets import slug_for
from accounts.models import Dataset
from catalog.datasets import create_dataset
from catalog.importing import create_import
from common.commands import ResultCommand
from common.refusal import Refusal
from corpus.formats.records import ReadOptions
from curation.ontology_files import SHIPPED
from jobs.dispatch import cancel
from jobs.terminal import run_here

SHOWN_REJECTIONS = 100


class Command(ResultCommand):
    help = "Add reports and images to a dataset, which is created if it is new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--date-order", choices=["dmy", "mdy"], default="")
        parser.add_argument(
            "--ontology", choices=list(SHIPPED), default="textray", help="for a new dataset"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        paths = [path.resolve() for path in options["paths"]]
        if missing := [path for path in paths if not path.exists()]:
            raise Refusal(f"{missing[0]} does not exist.")
        dataset = Dataset.objects.filter(slug=slug_for(options["dataset"])).first()
        dataset = dataset or create_dataset(options["dataset"], None, options["ontology"])
        source, refresh = create_import(dataset, None, paths, ReadOptions(options["date_order"]))
        try:
            counts = run_here(source.job)
        except (Refusal, KeyboardInterrupt):
            cancel(refresh, None)
            raise
        run_here(refresh)
        return counts | {"rejected": list(source.rejections.values("item", "cause"))}

    def describe(self, result: dict[str, Any]) -> str:
        rejected = result["rejected"]
        lines = ["Rejected {item}: {cause}".format(**each) for each in rejected[:SHOWN_REJECTIONS]]
        if len(rejected) > SHOWN_REJECTIONS:
            lines.append(f"... and {len(rejected) - SHOWN_REJECTIONS:,} more, which --json lists.")
        summary = "Added {exams:,} exams, {reports:,} reports and {images:,} images.".format(
            **result
        )
        return "\n".join([*lines, f"{summary} Rejected: {len(rejected):,}."])
