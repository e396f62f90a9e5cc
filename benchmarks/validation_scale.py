"""Import and evaluate a model's scores on synthetic exams, then open the report.

python -m benchmarks.validation_scale [EXAMS]

Each command is a process of its own, on SQLite. Linux only.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import special
from tabulate import tabulate

from tests.site.browsing import Site

FINDINGS = [
    *("Atelectasis", "Cardiomegaly", "Effusion", "Infiltration", "Mass", "Nodule", "Pneumonia"),
    *("Pneumothorax", "Consolidation", "Edema", "Emphysema", "Fibrosis", "Thickening", "Hernia"),
]
PREVALENCES = np.geomspace(0.15, 0.002, len(FINDINGS))
EXAMS_EACH, DAYS, AT_ONCE = 3, 3650, 50_000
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
    ["download-validation"],
):
    started, used = time.perf_counter(), time.process_time()
    page = client.get(url(route, dataset, validation.pk, *parts), SERVER_NAME="localhost")
    assert page.status_code == 200 and page.getvalue()
    print(route, time.perf_counter() - started, time.process_time() - used)
"""


def write_tables(exams_path, scores_path, count):
    """Ten years of exams at 4 sites on 12 scanners, with ready labels, and a model's scores."""
    random = np.random.default_rng(0)
    with exams_path.open("w") as exams, scores_path.open("w") as scores:
        print("exam_id,patient_id,age,sex,date,site,scanner", *FINDINGS, sep=",", file=exams)
        print("exam_id", *FINDINGS, sep=",", file=scores)
        for start in range(0, count, AT_ONCE):
            size = min(AT_ONCE, count - start)
            patients = random.integers(count // EXAMS_EACH, size=size).tolist()
            dates = (np.datetime64("2015-01-01") + random.integers(DAYS, size=size)).astype(str)
            scanners = random.integers(12, size=size).tolist()
            labels = (random.random((size, len(FINDINGS))) < PREVALENCES).astype(int)
            evidence = 1.5 * (random.normal(size=labels.shape) + 1.5 * labels - 0.75)
            given = special.expit(evidence + special.logit(PREVALENCES)).round(7)
            for n, (patient, scanner) in enumerate(zip(patients, scanners, strict=True)):
                exam = f"e{start + n}"
                facts = f"p{patient},{18 + patient % 75},{'FM'[patient % 2]},{dates[n]}"
                where = f"site {scanner % 4},scanner {scanner}"
                exams.write(f"{exam},{facts},{where},{','.join(map(str, labels[n].tolist()))}\n")
                scores.write(f"{exam},{','.join(map(str, given[n].tolist()))}\n")


def measured(site, *arguments):
    """The command's name, seconds, CPU seconds and peak megabytes."""
    started = time.perf_counter()
    command = [*site.program, *map(str, arguments), "--dataset=large"]
    process = subprocess.Popen(command, env=site.environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    seconds = time.perf_counter() - started
    return arguments[0], seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(folder, count):
    exams, scores = folder / "exams.csv", folder / "scores.csv"
    write_tables(exams, scores, count)
    site = Site(folder / "home", DATABASE_URL="", REDIS_URL="")
    site.run("migrate")
    rows = [
        measured(site, "ingest", exams),
        measured(site, "scores", scores, "--model=Simulated", "--simulated"),
        measured(site, "evaluate", "--model=Simulated"),
        *(line.split() for line in site.python(OPEN_PAGES).splitlines()),
    ]
    print(f"{count:,} exams and {len(FINDINGS)} findings")
    header = ["step", "seconds", "CPU seconds", "peak MB"]
    print(tabulate(rows, header, "github", floatfmt=("", ".2f", ".2f", ".0f")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="readroom-validation-") as scratch:
        measure(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 2_100_000)
