"""Against a real archive."""

import pytest
from django.core.management import CommandError

from catalog.fetching.connection import check_archive
from corpus.models import Image, Report
from tests.archives import has_orthanc, identity, orthanc, pair, radiograph, study_uid
from tests.database.building import command
from tests.database.catalog.fetching.steps import fetch, import_table, views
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


def test_a_wrong_password_is_named(dataset, archive, monkeypatch):
    assert "answers searches" in check_archive()
    monkeypatch.setenv("READROOM_DICOMWEB_PASSWORD", "wrong")
    import_table(dataset, {"exam_id": "A1"})
    with pytest.raises(CommandError, match="did not accept the credentials"):
        fetch()
