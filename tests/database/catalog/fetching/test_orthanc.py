"""Against a real archive."""

import json
import shutil
import subprocess

import pytest
from django.core.management import CommandError

from catalog.fetching.connection import check_archive
from common.refusal import Refusal
from corpus.models import Image, Report
from tests.archives import has_orthanc, identity, orthanc, pair, radiograph, study_uid
from tests.database.building import command
from tests.database.catalog.fetching.steps import fetch, import_table, views
from tests.deployed.deployment import REQUIRED, compose_config
from tests.deployed.servers import free_port
from tests.structured_reports import findings


@pytest.fixture(scope="module")
def running():
    if not has_orthanc():
        pytest.skip("needs Debian's orthanc and orthanc-dicomweb")
    with orthanc() as server:
        yield server


@pytest.fixture
def archive(running, monkeypatch):
    monkeypatch.setenv("READROOM_DICOMWEB_URL", running.url)
    monkeypatch.setenv("READROOM_DICOMWEB_USERNAME", "readroom")
    monkeypatch.setenv("READROOM_DICOMWEB_PASSWORD", "secret")
    return running


def test_each_exam_gets_its_own_study_or_a_reason(dataset, archive, monkeypatch):
    monkeypatch.setattr("catalog.fetching.dicomweb.PAGE_SIZE", 2)
    ids = ["24/1:2", study_uid("uid"), "mixed", "twice", "other", "A*", "missing"]
    import_table(dataset, *({"exam_id": each, "patient_id": "p1"} for each in ids))
    import_table(dataset, {"exam_id": "unread", "patient_id": "p1", "status": "pending"})
    for accession in ("24/1:2", "uid", "mixed", "twice", "unread"):
        archive.store(*pair(accession, "p1"))
    archive.store(*pair("twice", "p1", study="again"), *pair("other", "p2"))
    archive.store(*(radiograph("mixed", "p1", number, Modality="CT") for number in range(3, 7)))
    archive.store(findings("Edema.", **identity("unread", "p1", 9)))

    images, rejected = fetch()
    assert images == 8
    assert views() == dict.fromkeys([*ids[:3], "unread"], ["frontal", "lateral"])  # noqa: RUF024
    reasons = {"twice": "several", "other": "another patient", "A*": "*", "missing": "no study"}
    assert rejected.keys() == reasons.keys()
    assert all(reasons[exam] in cause for exam, cause in rejected.items())
    assert Report.objects.get(exam__source_id="unread").text == "FINDINGS: Edema."
    assert fetch() == (0, rejected)


def test_a_compressed_image_comes_as_from_a_folder(dataset, archive, real_data):
    path = real_data / "dicom" / "chest" / "RG1_J2KI.dcm"
    archive.store(path.read_bytes())
    command("ingest", path, "--dataset", "folder")
    read = Image.objects.get()
    import_table(dataset, {"exam_id": read.exam.study_uid, "patient_id": "9RG1"})
    assert fetch() == (1, {})
    fetched = Image.objects.get(exam__dataset=dataset)
    assert (fetched.pixel_digest, fetched.view) == (read.pixel_digest, "frontal")
    assert fetched.file.stat().st_size < path.stat().st_size


def test_the_orthanc_of_compose_takes_c_store_and_serves_a_fetch(dataset, tmp_path, monkeypatch):
    if not (has_orthanc() and shutil.which("docker-compose")):
        pytest.skip("needs Debian's orthanc and orthanc-dicomweb, and docker-compose")
    credentials = {"READROOM_DICOMWEB_USERNAME": "readroom", "READROOM_DICOMWEB_PASSWORD": "hush"}
    compose = json.loads(compose_config("orthanc", **REQUIRED, **credentials).stdout)
    settings = json.loads(compose["configs"]["orthanc"]["content"].replace("$$", "$"))
    environment, port = compose["services"]["orthanc"]["environment"], free_port()
    (tmp_path / "image").write_bytes(radiograph("A1", "p1"))
    import_table(dataset, {"exam_id": "A1", "patient_id": "p1"})
    with orthanc(environment, **settings, DicomServerEnabled=True, DicomPort=port) as server:
        send = ["storescu", "--call", "READROOM", "127.0.0.1", str(port), tmp_path / "image"]
        subprocess.run(send, check=True)
        monkeypatch.setenv("READROOM_DICOMWEB_URL", server.url)
        with pytest.raises(Refusal, match="credentials"):
            check_archive()
        for name, value in credentials.items():
            monkeypatch.setenv(name, value)
        assert fetch() == (1, {})


def test_a_wrong_password_is_named(dataset, archive, monkeypatch):
    assert "answers searches" in check_archive()
    monkeypatch.setenv("READROOM_DICOMWEB_PASSWORD", "wrong")
    import_table(dataset, {"exam_id": "A1"})
    with pytest.raises(CommandError, match="did not accept the credentials"):
        fetch()
