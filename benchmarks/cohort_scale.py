"""Select, open and export cohorts of synthetic exams, each with a short report and one image's row.

Each command is a process of its own, on SQLite. Linux only.
"""

import argparse
import contextlib
import sqlite3
import tempfile
from pathlib import Path

from tabulate import tabulate

from benchmarks.validation_scale import measured
from tests.site.browsing import ROOT, Site

REPORTS_AND_IMAGES = """
INSERT INTO corpus_report (exam_id, added_by_id, text, is_current, status, splitter_version)
SELECT id, added_by_id, 'FINDINGS: The lungs are clear. Heart size is normal. No pneumothorax. '
    || iif(id % 10, 'No pleural effusion.', 'A chest tube is in place.')
    || ' IMPRESSION: No acute cardiopulmonary abnormality.', 1, '', 1 FROM corpus_exam;
INSERT INTO corpus_image (exam_id, added_by_id, view, projection, rendition, set_aside,
    view_if_chest, path, name, sha256, pixel_digest, has_burned_in_text, width, height, place,
    is_sorted, is_shared)
SELECT id, added_by_id, 'frontal', iif(id % 3, 'PA', 'AP'), 0, '', '', '/images/' || id || '.dcm',
    id, printf('%010d', id), printf('%010d', id), 0, 3000, 3000, 0, 0, 0 FROM corpus_exam;
"""
CRITERIA = [
    *("--age-from=40", "--date-from=2016-01-01", "--attribute=site!=site 0", "--frontal=PA"),
    *(
        "--no-findings=pneumothorax",
        "--no-words=chest tube",
        "--per-patient=first",
        "--sample=5000",
    ),
]
OPEN_PAGE = """
import time
from tests.database.building import client_of, member, url
cohort = Cohort.objects.get(name="Everyone")
client = client_of(member(cohort.dataset, "engineer", "admin"))
client.get(url("cohorts", cohort.dataset), SERVER_NAME="localhost")
started, used = time.perf_counter(), time.process_time()
page = client.get(url("cohort", cohort.dataset, cohort.pk), SERVER_NAME="localhost")
assert page.status_code == 200
print(time.perf_counter() - started, time.process_time() - used)
"""


def measure(site):
    database = site.python("from django.db import connection as c; print(c.settings_dict['NAME'])")
    with contextlib.closing(sqlite3.connect(database)) as connection:
        connection.executescript(REPORTS_AND_IMAGES)
    steps = {
        "select by eight criteria": ["Some", *CRITERIA],
        "select every exam": ["Everyone", "--every-exam"],
        "its manifest as Parquet": ["Everyone", f"--manifest={site.home / 'all.parquet'}"],
        "its manifest as CSV": ["Everyone", f"--manifest={site.home / 'all.csv'}"],
    }
    rows = [(step, *measured(site, "cohort", *own)[1:]) for step, own in steps.items()]
    rows.append(("its page", *site.python(OPEN_PAGE).split()))
    header = ["step", "seconds", "CPU seconds", "peak MB"]
    print(tabulate(rows, header, "github", floatfmt=("", ".2f", ".2f", ".0f")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exams", type=int, nargs="?", default=2_100_000)
    count = parser.parse_args().exams
    with tempfile.TemporaryDirectory(prefix="readroom-cohorts-") as scratch:
        large = Site(Path(scratch) / "home", DATABASE_URL="", REDIS_URL="", PYTHONPATH=str(ROOT))
        large.migrate()
        large.python(
            f"from benchmarks.validation_exams import Exams; Exams.draw({count}).insert('large')"
        )
        measure(large)
