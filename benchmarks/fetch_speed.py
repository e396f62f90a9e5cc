"""Fetching made-up exams of two images from a local Orthanc, against bare download loops.

A bare loop searches for each accession number, and writes the study to disk as it came.
"""

import argparse
import io
import os
import shutil
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import requests
from django.core.management import call_command
from more_itertools import distribute
from tqdm import trange

from benchmarks.scratch import HOME
from tests.archives import orthanc, pair

AS_STORED = 'multipart/related; type="application/dicom"; transfer-syntax=*'


def download(archive, accessions):
    with requests.Session() as session:
        session.auth, session.trust_env = archive.session.auth, False
        for accession in accessions:
            found = session.get(f"{archive.url}/studies", params={"AccessionNumber": accession})
            [uid] = found.json()[0]["0020000D"]["Value"]
            with session.get(
                f"{archive.url}/studies/{uid}", headers={"Accept": AS_STORED}, stream=True
            ) as study:
                study.raise_for_status()
                (HOME / "bare" / accession).write_bytes(study.raw.read())


def time_bare_loops(archive, accessions, loops):
    (HOME / "bare").mkdir()
    started = time.perf_counter()
    with ThreadPoolExecutor(loops) as pool:
        list(pool.map(download, [archive] * loops, map(list, distribute(loops, accessions))))
    seconds = time.perf_counter() - started
    shutil.rmtree(HOME / "bare")
    return seconds


def time_fetch(dataset, accessions):
    from corpus.models import Image

    table = HOME / "exams.csv"
    rows = (f"{each},p{each},Clear.\n" for each in accessions)
    table.write_text("exam_id,patient_id,report\n" + "".join(rows))
    call_command("ingest", table, dataset=dataset, stdout=io.StringIO())
    started = time.perf_counter()
    call_command("fetch", dataset=dataset, stdout=io.StringIO())
    seconds = time.perf_counter() - started
    assert Image.objects.filter(exam__dataset__slug=dataset).count() == 2 * len(accessions)
    shutil.rmtree(HOME / "images")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exams", type=int, default=1000)
    parser.add_argument("--side", type=int, default=512, help="of an image, in pixels")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    accessions = [f"A{number}" for number in range(options.exams)]
    with orthanc() as archive:
        for number in trange(options.exams, desc="Filling the archive"):
            archive.store(*pair(f"A{number}", f"pA{number}", size=(options.side, options.side)))
        os.environ["READROOM_DICOMWEB_URL"] = archive.url
        os.environ["READROOM_DICOMWEB_USERNAME"] = archive.session.auth[0]
        os.environ["READROOM_DICOMWEB_PASSWORD"] = archive.session.auth[1]
        ratios = []
        for turn in range(options.rounds):
            one = time_bare_loops(archive, accessions, 1)
            fetch = time_fetch(f"round-{turn}", accessions)
            four = time_bare_loops(archive, accessions, 4)
            print(f"fetch {fetch:.1f} s, a bare loop {one:.1f} s, four at once {four:.1f} s")
            ratios.append((fetch / one, fetch / four))
    to_one, to_four = map(statistics.median, zip(*ratios, strict=True))
    print(f"Median ratio: {to_one:.2f} to a bare loop, and {to_four:.2f} to four at once")


if __name__ == "__main__":
    main()
