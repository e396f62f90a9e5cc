"""A removed patient leaves nothing, in any table or any file under the home."""

import shutil
import zipfile

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from catalog.removal import find_patient, request_removal
from catalog.undoing import request_undo
from common.refusal import Refusal
from corpus.images import cache_for_viewer
from corpus.models import Image
from curation.labels.label_sets import label_job
from jobs.claims import claim_job
from jobs.dispatch import retry
from tests.database.building import client_of, ingest_paths, labels_of, run_jobs, tag, url
from tests.dicoms import dicom

HEADER = "exam_id,patient_id,report,frontal,study_uid\n"
THEIRS = "ACCZEBU1,MRNZEBU9,Zebu story. CLEAR LUNGS.,ACCZEBU1.dcm,1.2.77.31337\n"
OTHERS = "other,someone,Clear lungs.,,\n"
MARKERS = (b"zebu", b"77.31337")
IMAGE = dicom([[0, 9], [5, 7]])


@pytest.fixture(autouse=True)
def _no_broker_and_no_files_of_other_tests(monkeypatch):
    monkeypatch.setattr("jobs.dispatch._wake_worker", lambda job: None)
    for folder in ("uploads", "images"):
        shutil.rmtree(settings.READROOM_HOME / folder, ignore_errors=True)


def upload(client, dataset, tmp_path, table, name="export.zip", image=IMAGE, **options):
    with zipfile.ZipFile(tmp_path / "packed", "w") as archive:
        archive.writestr("exams.csv", HEADER + table)
        if "ACCZEBU1.dcm" in table:
            archive.writestr("ACCZEBU1.dcm", image)
    file = SimpleUploadedFile(name, (tmp_path / "packed").read_bytes())
    answer = client.post(url("api-imports", dataset), {"files": file, **options})
    run_jobs(may_fail=True)
    return dataset.imports.get(pk=answer.json()["id"])


def traces():
    found = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            found.append((table, str(cursor.fetchall()).encode()))
    for path in settings.READROOM_HOME.rglob("*"):
        found.append((path, str(path).encode() + (path.read_bytes() if path.is_file() else b"")))
    return [place for place, content in found if any(m in content.lower() for m in MARKERS)]


@pytest.mark.django_db(transaction=True)
def test_no_table_and_no_file_holds_a_removed_patient(dataset, admin, tmp_path, monkeypatch):
    client = client_of(admin)
    missing_image = "ACCZEBU2,MRNZEBU9,Clear lungs.,MRNZEBU9/gone.png,\n"
    upload(client, dataset, tmp_path, THEIRS + OTHERS + missing_image, "MRNZEBU9 and more.zip")
    upload(client, dataset, tmp_path, "other,MRNZEBU9,A zebu under another's exam id.,,\n" + THEIRS)
    upload(client, dataset, tmp_path, THEIRS, "Ann Zebu.zip")
    undone = upload(client, dataset, tmp_path, "ACCZEBU1,MRNZEBU9,A corrected zebu.,,\n")
    for text in ("Zebu story.", "A corrected zebu."):
        tag(dataset, admin, text, "neutral")
    request_undo(undone, admin)
    run_jobs()
    upload(client, dataset, tmp_path, THEIRS, preview=True)
    with monkeypatch.context() as patch:
        patch.setattr("corpus.ingest.store_batch", lambda *_: 1 / 0)
        failed = upload(client, dataset, tmp_path, THEIRS, image=dicom([[3, 1], [4, 1]]))
    tags = SimpleUploadedFile("ACCZEBU1.jsonl", b"Zebu story.")
    client.post(url("api-tag-file", dataset), {"file": tags})
    run_jobs(may_fail=True)
    cache_for_viewer(Image.objects.get())
    assert len(traces()) > 10

    request_removal(find_patient(dataset, "MRNZEBU9"), admin)
    build = label_job(dataset, admin, trust="suggestions")
    assert claim_job(build.pk) is None
    run_jobs()
    assert traces() == []
    for pixels in ("images/*/*", "cache/viewer-*/*/*"):
        assert list(settings.READROOM_HOME.glob(pixels)) == []
    assert dataset.sentences.get().text == "Clear lungs."
    assert labels_of(dataset.label_sets.get()) == {"other": {}}
    with pytest.raises(Refusal, match="discarded when a patient was removed"):
        retry(failed.job, admin)

    again = upload(client, dataset, tmp_path, THEIRS + OTHERS + missing_image, preview=True)
    assert "zebu" not in str(again.preview_job.result).lower()
    client.post(url("api-start-import", dataset, again.pk))
    run_jobs()
    again.refresh_from_db()
    assert (again.job.result["skipped"], dataset.exams.count()) == (2, 1)
    assert not [place for place in traces() if "sqlite" not in str(place)]


def test_imports_skip_a_removed_patient_by_any_of_their_ids_until_an_admin_lifts_that(
    dataset, admin, tmp_path
):
    def bring(table):
        (tmp_path / "t.csv").write_text(table)
        return ingest_paths(dataset, tmp_path / "t.csv")

    bring("exam_id,patient_id,study_uid,report\nA1,P1,1.2.3,Clear.\n")
    removing = request_removal(dataset.patients.get(), admin)
    assert request_removal(dataset.patients.get(), admin) == removing
    run_jobs()
    for table in (
        "exam_id,report\nA1,Clear.\n",
        "study_uid,report\n1.2.3,Clear.\n",
        "exam_id,patient_id,report\nA2,P1,Clear.\n",
        "exam_id,report\nA2,Clear.\n",
    ):
        source = bring(table)
        assert (source.job.result["skipped"], dataset.exams.count()) == (1, 0)
        assert "was removed" in source.rejections.get().cause
    with pytest.raises(Refusal, match="removed already"):
        find_patient(dataset, "P1")

    client = client_of(admin)
    assert b"Allow again" in client.get(url("removals", dataset)).content
    client.post(url("removals", dataset), {"lift": removing.pk})
    assert client.get(url("api-removals", dataset)).json()["results"][0]["lifted_at"]
    assert bring("exam_id,patient_id,report\nA1,P1,Clear.\n").job.result["exams"] == 1
