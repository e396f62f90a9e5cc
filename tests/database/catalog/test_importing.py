import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.utils import timezone

from corpus.images import load_image
from corpus.models import Image
from readroom.tidying import tidy
from tests.database.building import (
    client_of,
    command,
    run_jobs,
    url,
)
from tests.dicoms import dicom


def test_an_upload_is_previewed_corrected_and_leaves_no_identity_behind(
    dataset, admin, tmp_path, django_capture_on_commit_callbacks, monkeypatch
):
    monkeypatch.setattr("jobs.dispatch._wake_worker", lambda job: None)
    pixels = [[0, 9], [5, 7]]
    with zipfile.ZipFile(tmp_path / "ward.zip", "w") as archive:
        archive.writestr(
            "exams.csv", "Nr;Befund;Wer;frontal\nA1;Mr Secret has edema.;Name Secret;x\n"
        )
        archive.writestr(
            "x", dicom(pixels, "MONOCHROME1", PixelSpacing=[0.5, 0.25], BurnedInAnnotation="YES")
        )
    client = client_of(admin)
    with (tmp_path / "ward.zip").open("rb") as file:
        page = client.post(url("imports", dataset), {"upload": file}).url
    run_jobs()
    assert b"no column named exam_id" in client.get(page).content
    uses = ["exam_id", "report", "patient_name", "frontal"]
    form = {f"column-{n}": use for n, use in enumerate(uses)} | {
        "uncertain": "present",
        "cohort": "all",
        "start": "",
    }
    client.post(page, form)
    run_jobs()
    assert b"Mr XXXX has edema." in client.get(page).content
    assert not dataset.exams.exists()

    with django_capture_on_commit_callbacks(execute=True):
        client.post(page, form)
        run_jobs()
    assert b"BurnedInAnnotation" in client.get(page).content
    image, source = Image.objects.get(), dataset.imports.get()
    copy = load_image(image)
    assert (copy.pixels.tolist(), copy.display.inverted, copy.spacing) == (
        pixels,
        True,
        (0.5, 0.25),
    )
    assert b"Secret" not in image.file.read_bytes()
    assert not [path for path in (*source.files, source.scratch) if path.exists()]
    assert "edema" not in str(list(dataset.jobs.values()))


def test_wholly_unusable_input_ends_the_command_with_its_cause(tmp_path):
    (tmp_path / "bad.csv").write_text("exam_id,report\n,Clear\n")
    with pytest.raises(CommandError, match="line 2: the exam id is empty"):
        command("ingest", tmp_path / "bad.csv", "--dataset", "new")


def test_a_preview_that_no_one_came_back_to_is_deleted_with_its_upload(
    dataset, admin, django_capture_on_commit_callbacks
):
    upload = SimpleUploadedFile("exams.csv", b"exam_id,report\n1,Clear.\n")
    client_of(admin).post(url("imports", dataset), {"upload": upload})
    run_jobs()
    [path] = dataset.imports.get().files
    for age, kept in ((6, True), (8, False)):
        dataset.jobs.update(created_at=timezone.now() - timedelta(days=age))
        with django_capture_on_commit_callbacks(execute=True):
            tidy()
        assert (path.exists(), dataset.imports.exists()) == (kept, kept)


def test_a_preview_left_open_neither_starts_nor_replaces_a_colleagues_choice(dataset, admin):
    upload = SimpleUploadedFile("exams.csv", "exam_id,report\n1,Opłucna.\n".encode("iso8859-2"))
    client = client_of(admin)
    page = client.post(url("imports", dataset), {"upload": upload}).url
    run_jobs()
    form = {
        "column-0": "exam_id",
        "column-1": "report",
        "uncertain": "present",
        "cohort": "all",
        "seen": client.get(page).context["form"]["seen"].value(),
    }
    client.post(page, form | {"encoding": "iso8859-2"})
    run_jobs()
    assert b"has changed since" in client.post(page, form | {"start": ""}).content
    source = dataset.imports.get()
    assert (source.job, source.options["encoding"]) == (None, "iso8859-2")
    assert "Opłucna." in client.get(page).text
