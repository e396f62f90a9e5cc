"""An import's chain of jobs: read the files, then suggest and rank the new sentences."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from django.db import transaction

from accounts.audit import audit
from accounts.models import Dataset, User
from corpus.formats.records import ReadOptions
from corpus.ingest import IMPORT, stored_path
from corpus.models import Import
from curation.refreshing import REFRESH
from jobs.dispatch import create_job
from jobs.models import Job


@transaction.atomic
def create_import(
    dataset: Dataset, by: User | None, paths: Sequence[Path], options: ReadOptions
) -> tuple[Import, Job]:
    """The import, whose job the caller sends or runs, and the job that follows it."""
    source = dataset.imports.create(
        name=", ".join(path.name for path in paths)[:255],
        paths=[stored_path(path) for path in paths],
        options=dataclasses.asdict(options),
        job=create_job(IMPORT, dataset, by),
    )
    audit(by, dataset, "import started", source=source.pk)
    return source, create_job(REFRESH, dataset, by, after=source.job)
