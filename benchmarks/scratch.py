"""A throwaway site for one benchmark. Import this before anything that needs Django."""

import atexit
import csv
import os
import shutil
import sys
import tempfile
from pathlib import Path

import django
from django.core.management import call_command

from common.schema import migrate

HOME = Path(tempfile.mkdtemp(prefix="readroom-benchmark-")) / "home"
atexit.register(shutil.rmtree, HOME.parent, ignore_errors=True)
os.environ.update(READROOM_HOME=str(HOME), DJANGO_SETTINGS_MODULE="readroom.settings")
for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(name, None)
django.setup()
migrate()


def real_data() -> Path:
    if not os.environ.get("READROOM_TEST_DATA"):
        sys.exit("Skipped: READROOM_TEST_DATA does not name the folder of real data.")
    return Path(os.environ["READROOM_TEST_DATA"]).resolve()


def open_i_reports(name: str):
    """A new dataset with Open-i's reports and none of its images."""
    from accounts.datasets import dataset_named

    folder = HOME / name
    folder.mkdir()
    shutil.copy(real_data() / "open-i" / "indiana_reports.csv", folder)
    call_command("ingest", folder, dataset=name, stdout=sys.stderr)
    return dataset_named(name)


def f1_scores(label_set, splits=("train", "validation", "test")) -> str:
    """Against the MeSH-derived reference. An excluded exam or a masked label counts as absent."""
    from sklearn.metrics import f1_score

    from tests.database.building import label_rows

    header, *rows = label_rows(label_set)
    labels = {row[0]: dict(zip(header, row, strict=True)) for row in rows}
    wanted = set(
        label_set.dataset.exams.filter(patient__split__in=splits).values_list(
            "source_id", flat=True
        )
    )
    with (real_data() / "reference" / "open-i-findings.csv").open(newline="") as file:
        reference = [row for row in csv.DictReader(file) if row["exam_id"] in wanted]
    findings = list(reference[0])[1:]
    truth = [[row[name] == "1" for name in findings] for row in reference]
    said = [
        [labels.get(row["exam_id"], {}).get(name) == 1 for name in findings] for row in reference
    ]
    # A finding that neither side has in this split has no F1, and is left out of the mean.
    micro, macro = (
        f1_score(truth, said, average=kind, zero_division=float("nan"))
        for kind in ("micro", "macro")
    )
    return f"micro F1 {micro:.3f}, macro F1 {macro:.3f}"
