from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from accounts.audit import audit
from accounts.datasets import dataset_named
from catalog.datasets import found_or_created
from common.commands import ResultCommand
from curation.tagging.tag_files import export_tags, tag_import_jobs
from jobs.terminal import run_here
from ml.files import replacing


class Command(ResultCommand):
    help = "Write a dataset's tags, rules and ontology to one file, or add those of such a file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["export", "import"])
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--dataset", required=True)

    def run(self, **options: Any) -> dict[str, Any]:
        path = options["file"].resolve()
        if options["action"] == "import":
            job, refresh = tag_import_jobs(found_or_created(options["dataset"]), None, path)
            result = run_here(job)
            run_here(refresh)
            return result
        dataset = dataset_named(options["dataset"])
        with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(export_tags(dataset))
        audit(None, dataset, "tags exported")
        return {"file": str(path), "tags": dataset.tags.count()}

    def describe(self, result: dict[str, Any]) -> str:
        if "file" in result:
            return "Wrote {tags:,} tags, with the rules and the ontology, to {file}.".format(
                **result
            )
        return "Added {tags:,} tags, with {rules} approved rules and {findings} findings.".format(
            **result
        )
