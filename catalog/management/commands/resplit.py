from typing import Any

from django.core.management import CommandParser

from accounts.datasets import dataset_named
from catalog.splitting import splitting_job
from common.commands import ResultCommand
from corpus.resplitting import lost_sentences
from jobs.terminal import run_here


class Command(ResultCommand):
    help = "Split a dataset's reports into sentences again, after an upgrade changed the splitter."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dataset", required=True)

    def run(self, **options: Any) -> dict[str, Any]:
        dataset = dataset_named(options["dataset"])
        job = splitting_job(dataset, None)
        result = dict(run_here(job))
        for refresh in job.followers.all():
            run_here(refresh)
        result["lost_sentences"] = list(lost_sentences(dataset).values("id", "text"))
        return result

    def describe(self, result: dict[str, Any]) -> str:
        lines = ["Split {reports:,} reports again, and {changed:,} changed.".format(**result)]
        if result["lost_sentences"]:
            lines.append("No report has these tagged sentences any more:")
            lines += [f"  {each['text']}" for each in result["lost_sentences"]]
        return "\n".join(lines)
