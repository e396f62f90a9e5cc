from typing import Any

from django.core.management import CommandParser

from accounts.datasets import dataset_named
from catalog.fetching.requesting import NothingToFetch, start_fetch
from catalog.import_results import ImportResult, result_of
from common.commands import ResultCommand
from curation.cohorts.members import find_cohort
from curation.refresh_requests import active_refresh
from jobs.terminal import run_here

SHOWN_REJECTIONS = 100


class Command(ResultCommand):
    help = "Fetch images from the archive at READROOM_DICOMWEB_URL, for the exams that have none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dataset", required=True)
        parser.add_argument("--cohort", help="its name or id; by default, the whole dataset")
        parser.add_argument(
            "--keep-non-chest",
            action="store_true",
            help="use images whose headers name another body part, and set none aside",
        )

    def run(self, **options: Any) -> dict[str, Any]:
        dataset = dataset_named(options["dataset"])
        cohort = None if options["cohort"] is None else find_cohort(dataset, options["cohort"])
        try:
            source = start_fetch(dataset, cohort, None, options["keep_non_chest"])
        except NothingToFetch:
            nothing = ImportResult(exams=0, reports=0, images=0, rejected=0, warnings=[])
            return nothing.model_dump() | {"import": None, "rejected": []}
        assert source.job
        earlier = result_of(source)  # It may be a fetch that was killed.
        counts = run_here(source.job)
        if counts["reports"] and (refresh := active_refresh(dataset)):
            run_here(refresh)
        return counts | {
            "images": counts["images"] - earlier.images,
            "reports": counts["reports"] - earlier.reports,
            "import": source.pk,
            "rejected": list(source.rejections.values("item", "cause")),
        }

    def describe(self, result: dict[str, Any]) -> str:
        if result["import"] is None:
            return "There is nothing to fetch: no exam lacks images."
        rejected = result["rejected"]
        lines = ["Rejected {item}: {cause}".format(**each) for each in rejected[:SHOWN_REJECTIONS]]
        if len(rejected) > SHOWN_REJECTIONS:
            lines.append(f"... and {len(rejected) - SHOWN_REJECTIONS:,} more, which --json lists.")
        lines += [f"Warning: {warning}" for warning in result["warnings"]]
        summary = "Fetched {images:,} images and {reports:,} reports.".format(**result)
        return "\n".join([*lines, f"{summary} Rejected: {len(rejected):,}."])
