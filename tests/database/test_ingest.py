import collections
import hashlib
import shutil
from pathlib import Path

import pytest
from django.core.management import CommandError

from corpus.identity import split_of
from corpus.models import Image, Report
from tests.database.building import client_of, command, ingest, run_jobs, url, write_table
from tests.dicoms import dicom

ROWS = [
    {
        "exam_id": "1",
        "patient_id": "mrn-77",
        "report": "Clear lungs. No edema.",
        "frontal": 1,
        "lateral": 2,
    },
    {
        "exam_id": "2",
        "patient_id": "mrn-77",
        "report": "CLEAR LUNGS",
        "frontal": dicom([[0, 9], [5, 7]]),
    },
    {"exam_id": "3", "frontal": 3},
]


def test_ingesting_twice_adds_nothing(dataset):
    assert ingest(dataset, ROWS).job.result == {
        "exams": 3,
        "reports": 2,
        "images": 4,
        "rejected": 0,
    }
    assert ingest(dataset, ROWS).job.result == {
        "exams": 0,
        "reports": 0,
        "images": 0,
        "rejected": 0,
    }
    assert (dataset.patients.count(), dataset.sentences.count()) == (2, 2)
    assert "mrn-77" not in str(list(dataset.patients.values()))


def test_bad_rows_and_files_are_listed_with_their_causes_and_the_rest_goes_in(dataset):
    rows = [
        {"exam_id": "1", "report": "Clear.", "frontal": "gone.png", "lateral": b"not a picture"},
        {"exam_id": "1", "report": "Other words."},
        {"exam_id": "", "report": "Clear."},
        {"exam_id": "4", "report": "word " * 20_000},
        {"exam_id": "5", "report": "Null\0byte."},
    ]
    assert dict(ingest(dataset, rows).rejections.values_list("item", "cause")) == {
        "gone.png": "the file is missing",
        "1-lateral.png": "the file is not a PNG, JPEG or DICOM image",
        "exams.csv, line 3": "an earlier row has the same exam id and other content",
        "exams.csv, line 4": "the exam id is empty",
        "exams.csv, line 5": "the report is over 50,000 characters, the limit",
    }
    assert sorted(dataset.exams.values_list("source_id", flat=True)) == ["1", "5"]


def test_images_join_a_report_that_came_first_and_an_amendment_keeps_the_original(dataset):
    for row in ({"report": "Clear."}, {"frontal": 1}, {"report": "Nodule."}, {"report": "Clear."}):
        ingest(dataset, [{"exam_id": "1", **row}])
    assert Image.objects.get().exam == dataset.exams.get()
    assert dict(Report.objects.values_list("text", "is_current")) == {
        "Clear.": False,
        "Nodule.": True,
    }


def test_an_exam_never_moves_to_another_patient(dataset):
    ingest(dataset, ROWS)
    source = ingest(dataset, [ROWS[0] | {"patient_id": "other"}, ROWS[2]])
    assert source.rejections.get().cause == "this exam is stored under another patient"


def test_the_split_is_80_10_10_and_follows_from_the_patients_id_alone(dataset):
    shares = collections.Counter(split_of(f"patient:{number}") for number in range(20_000))
    assert [shares[s] / 20_000 for s in ("train", "validation", "test")] == pytest.approx(
        [0.8, 0.1, 0.1], abs=0.01
    )
    ingest(dataset, [{"exam_id": n, "patient_id": n // 2, "report": "Clear."} for n in range(80)])
    for exam in dataset.exams.all():
        # The recipe of docs/data.md.
        digest = hashlib.sha256(f"readroom-split-1:patient:{int(exam.source_id) // 2}".encode())
        tenth = int(digest.hexdigest()[:16], 16) % 10
        assert exam.patient.split == (["train"] * 8 + ["validation", "test"])[tenth]


def test_an_uploaded_zip_is_imported_with_its_images(dataset, admin, tmp_path):
    archive = shutil.make_archive(tmp_path / "upload", "zip", write_table(ROWS).parent)
    with Path(archive).open("rb") as file:
        client_of(admin).post(url("imports", dataset), {"upload": file})
    run_jobs()
    assert [image.path[:8] for image in Image.objects.all()] == ["uploads/"] * 4


def test_wholly_unusable_input_ends_the_command_with_its_cause(tmp_path):
    (tmp_path / "bad.csv").write_text("exam_id,report\n,Clear\n")
    with pytest.raises(CommandError, match="line 2: the exam id is empty"):
        command("ingest", tmp_path / "bad.csv", "--dataset", "new")


def test_open_i_goes_in_whole_and_gives_labels(real_data, tmp_path):
    result = command("ingest", real_data / "open-i", "--dataset", "open-i")
    assert (result["exams"], result["reports"], result["images"]) == (2896, 2874, 5571)
    assert [each["cause"] for each in result["rejected"]] == ["the file is missing"] * 33
    assert not any(
        (real_data / "open-i/images" / each["item"]).exists() for each in result["rejected"]
    )
    assert not Report.objects.filter(text__contains="Cardiomegaly/").exists()

    assert command("labels", "--dataset", "open-i")["exams"] == 0
    labels = command(
        "labels", "--dataset", "open-i", "--trust", "suggestions", "--csv", tmp_path / "l.csv"
    )
    header, *rows = (tmp_path / "l.csv").read_text().splitlines()
    assert header.startswith("exam_id,patient_id,split,abnormal aorta,aortic calcification,")
    assert len(rows) == labels["exams"] == labels["normal"] + labels["abnormal"] > 2500
