"""A fetch in a process of its own, which can be killed."""

import subprocess
import threading
import zipfile

import pytest

from tests.archives import pair, stand_in, study_uid
from tests.site.browsing import wait_for

pytestmark = pytest.mark.site
EXAMS = 6


def test_a_killed_fetch_goes_on_and_leaves_no_secret(site, tmp_path):
    rows = "".join(f"A{number},p{number},Clear.\n" for number in range(EXAMS))
    (tmp_path / "exams.csv").write_text(f"exam_id,patient_id,report\n{rows}")
    site.result("ingest", "exams.csv", "--dataset", "ward")
    with stand_in() as archive, (tmp_path / "log").open("w") as log:
        for number in range(EXAMS):
            archive.store(*pair(f"A{number}", f"p{number}"))
        site.environment |= {
            "READROOM_DICOMWEB_URL": archive.url,
            "READROOM_DICOMWEB_TOKEN": "hush-hush",
            "READROOM_SILENCE_SECONDS": "3",
        }
        last, killed = study_uid(f"A{EXAMS - 1}"), threading.Event()

        def holding_the_last(asked, answer):
            if last in asked.path:
                killed.wait()
            return answer

        archive.fault = holding_the_last
        command = [*site.program, "fetch", "--dataset", "ward"]
        with subprocess.Popen(command, env=site.environment, stderr=log) as fetch:
            try:
                wait_for(lambda: f" {(EXAMS - 1) / EXAMS:.0%}|" in (tmp_path / "log").read_text())
            finally:
                fetch.kill()
                killed.set()

        archive.asked = []
        result = site.result("fetch", "--dataset", "ward")
        assert (result["images"], result["rejected"]) == (2, [])
        assert archive.retrievals == [f"/dicom-web/studies/{last}"]

    site.result("backup", "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        names = backup.namelist()
        assert sum("images/" in name for name in names) == 2 * EXAMS
        written = [backup.read(name) for name in names]
    written += [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not [content for content in written if b"hush-hush" in content]
