"""Fetching made-up exams of two images from a local Orthanc, against bare download loops.

A bare loop searches for each accession number, and writes the study to disk as it came. The loop
with dicomweb-client also parts it into DICOM files. Neither decodes, checks or strips an image.
"""

import argparse
import io
import os
import shutil
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import requests
from dicomweb_client import DICOMwebClient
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


def download_with_client(archive, accessions):
    client = DICOMwebClient(archive.url, archive.session)
    for accession in accessions:
        [found] = client.search_for_studies(search_filters={"AccessionNumber": accession})
        [uid] = found["0020000D"]["Value"]
        for file in client.retrieve_study(uid, media_types=(("application/dicom", "*"),)):
            file.save_as(HOME / "bare" / file.SOPInstanceUID)


def time_loops(loop, archive, accessions, at_once=1):
    (HOME / "bare").mkdir()
    started = time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(loop, [archive] * at_once, map(list, distribute(at_once, accessions))))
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
        ratios = defaultdict(list)
        for turn in range(options.rounds):
            loops = {
                "a bare loop": time_loops(download, archive, accessions),
                "a loop with dicomweb-client": time_loops(
                    download_with_client, archive, accessions
                ),
                "four bare loops at once": time_loops(download, archive, accessions, 4),
            }
            fetch = time_fetch(f"round-{turn}", accessions)
            print(f"fetch {fetch:.1f} s", *(f"{k} {v:.1f} s" for k, v in loops.items()), sep=", ")
            for name, seconds in loops.items():
                ratios[name].append(fetch / seconds)
    for name, own in ratios.items():
        print(f"Median ratio to {name}: {statistics.median(own):.2f}")


if __name__ == "__main__":
    main()
