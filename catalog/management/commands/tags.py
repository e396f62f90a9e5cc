from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from accounts.audit import audit
from accounts.datasets import dataset_named
from catalog.datasets import found_or_created
from common.commands import ResultCommand
from curation.tagging.tag_files import export_tags
from curation.tagging.tag_import import TagsImported, tag_import_jobs
from jobs.terminal import run_here
from ml.files import replacing


class Command(ResultCommand):
    help = "Write a dataset's tags, rules and ontology to one file, or add those of such a file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["export", "import"])
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--dataset", required=True)
        parser.add_argument(
            "--overwrite",
            action="store_true",
            help="where a finding or a rule's approval differs, take the file's version",
        )

    def run(self, **options: Any) -> dict[str, Any]:
        path = options["file"].resolve()
        if options["action"] == "import":
            dataset = found_or_created(options["dataset"])
            job, refresh = tag_import_jobs(dataset, None, path, options["overwrite"])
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
            wrote = "Wrote {tags:,} tags, with the rules and the ontology, to {file}."
            return wrote.format(**result)
        imported = TagsImported.model_validate(result)
        lines = [
            f"Added {imported.tags:,} tags, with {imported.rules} approved rules "
            f"and {imported.findings} findings."
        ]
        if imported.has_differences and imported.overwritten:
            lines.append("The file's version replaced the dataset's in these:")
        elif imported.has_differences:
            lines.append("These differ and stay as they are. --overwrite takes the file's version.")
        for finding in imported.finding_differences:
            lines.append(
                f"  {finding.name}, {finding.field}: "
                f"{finding.here!r} here, {finding.in_file!r} in the file"
            )
        for rule in imported.rule_differences:
            lines.append(f"  rule {rule.rule}: {rule.here} here, {rule.in_file} in the file")
        return "\n".join(lines)
