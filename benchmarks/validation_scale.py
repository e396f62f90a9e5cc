"""Import and evaluate a model's scores on synthetic exams, then open the report.

Each command is a process of its own, on SQLite. Linux only.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tabulate import tabulate

from tests.site.browsing import ROOT, Site

OPEN_PAGES = """
import time
from tests.database.building import client_of, member, url
validation = Validation.objects.get()
dataset, key = validation.dataset, validation.results.findings[0].key
client = client_of(member(dataset, "director", "curator"))
client.get(url("validations", dataset), SERVER_NAME="localhost")
for route, *parts in (
    ["validation"], ["validation-overview"], ["validation-finding", key],
    ["validation-curves", key], ["validation-subgroups", key], ["validation-months", key],
):
    started, used = time.perf_counter(), time.process_time()
    page = client.get(url(route, dataset, validation.pk, *parts), SERVER_NAME="localhost")
    assert page.status_code == 200 and page.getvalue()
    print(route, time.perf_counter() - started, time.process_time() - used)
"""


def measured(site, *arguments):
    """The command's name, seconds, CPU seconds and peak megabytes."""
    started = time.perf_counter()
    command = [*site.program, *map(str, arguments), "--dataset=large"]
    process = subprocess.Popen(command, env=site.environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    seconds = time.perf_counter() - started
    row = arguments[0], seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(*row, file=sys.stderr)
    return row


def measure(folder, count, ingests):
    site = Site(folder / "home", DATABASE_URL="", REDIS_URL="", PYTHONPATH=str(ROOT))
    site.migrate()
    exams, scores = str(folder / "exams.csv"), str(folder / "scores.csv")
    # Not in this process, whose peak of memory a child would inherit.
    store = f"write_table({exams!r})" if ingests else "insert('large')"
    site.python(
        f"from benchmarks.validation_exams import Exams; exams = Exams.draw({count});"
        f"exams.write_scores({scores!r}); exams.{store}"
    )
    rows = [measured(site, "ingest", exams)] if ingests else []
    rows.append(measured(site, "scores", scores, "--model=Simulated", "--simulated"))
    rows.append(measured(site, "evaluate", "--model=Simulated"))
    rows += [line.split() for line in site.python(OPEN_PAGES).splitlines()]
    header = [f"{count:,} exams", "seconds", "CPU seconds", "peak MB"]
    print(tabulate(rows, header, "github", floatfmt=("", ".2f", ".2f", ".0f")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exams", type=int, nargs="?", default=2_100_000)
    parser.add_argument("--ingest", action="store_true", help="time the exams' own import too")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="readroom-validation-") as scratch:
        measure(Path(scratch), args.exams, args.ingest)
