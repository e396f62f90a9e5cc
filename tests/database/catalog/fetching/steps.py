import csv
import tempfile
from pathlib import Path

from django.conf import settings

from catalog.importing import create_import, start_import
from corpus.formats.records import ReadOptions
from corpus.models import Image
from jobs.dispatch import run_job
from tests.archives import pair
from tests.database.building import command


def import_table(dataset, *rows):
    """Without the refresh that follows an import, which takes most of its time."""
    table = Path(tempfile.mkdtemp(dir=settings.READROOM_HOME), "exams.csv")
    with table.open("w", newline="") as file:
        writer = csv.DictWriter(file, dict.fromkeys(["report", *(k for row in rows for k in row)]))
        writer.writeheader()
        writer.writerows({"report": "Clear."} | row for row in rows)
    job, refresh = start_import(create_import(dataset, [table], ReadOptions()), None)
    refresh.delete()
    run_job(job.pk)


def fill(dataset, archive, count):
    """Exams A0, A1 and so on, of the patients p0, p1 and so on, with two images in the archive."""
    import_table(dataset, *({"exam_id": f"A{n}", "patient_id": f"p{n}"} for n in range(count)))
    for number in range(count):
        archive.store(*pair(f"A{number}", f"p{number}"))


def fetch(*options):
    """How many images came, and the causes of what was rejected by exam."""
    result = command("fetch", "--dataset", "ward", *options)
    return result["images"], {each["item"]: each["cause"] for each in result["rejected"]}


def views():
    found = {}
    for exam, view in Image.objects.order_by("place").values_list("exam__source_id", "view"):
        found.setdefault(exam, []).append(view)
    return found
