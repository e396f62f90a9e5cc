import csv
import tempfile
from pathlib import Path

from django.conf import settings

from corpus.models import Exam
from curation.cohorts.criteria import Criteria
from curation.cohorts.defining import Definition, create_cohort
from curation.cohorts.id_lists import match_ids
from curation.cohorts.members import exam_ids
from tests.database.building import ingest_paths, run_jobs


def make_cohort(dataset, name="Chosen", by=None, ids=None, label_set=None, **criteria):
    listed = match_ids(dataset, ids) if ids else None
    definition = Definition(name, Criteria(**criteria), label_set=label_set, listed=listed)
    cohort = create_cohort(dataset, by, definition)
    run_jobs()
    cohort.refresh_from_db()
    return cohort


def names_in(cohort):
    exams = Exam.objects.filter(pk__in=exam_ids(cohort).tolist()).order_by("pk")
    return list(exams.values_list("source_id", flat=True))


def ingest_rows(dataset, rows, **options):
    """A table with any columns."""
    path = Path(tempfile.mkdtemp(dir=settings.READROOM_HOME)) / "exams.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    return ingest_paths(dataset, path, **options)
