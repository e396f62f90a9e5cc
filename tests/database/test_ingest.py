import collections
import hashlib
import itertools
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.utils import timezone

from catalog.exam_search import ExamFilter, find_exams
from catalog.importing import create_import, start_import
from catalog.undoing import request_undo
from common.refusal import Refusal
from corpus.formats.records import ReadOptions
from corpus.identity import split_of
from corpus.images import first_images, load_image
from corpus.models import Image, Report
from corpus.storing import store_batch
from jobs.dispatch import retry
from readroom.tidying import tidy
from tests.database.building import (
    build_labels,
    client_of,
    command,
    ingest,
    ingest_paths,
    labels_of,
    member,
    patients_in,
    run_jobs,
    tag,
    url,
    write_table,
)
from tests.dicoms import dicom
from tests.messages import message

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
        "warnings": [],
    }
    assert ingest(dataset, ROWS).job.result == {
        "exams": 0,
        "reports": 0,
        "images": 0,
        "rejected": 0,
        "warnings": [],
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
        "exams.csv, line 3": "an earlier row has the same exam id and another report",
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


REPORT_BY_UID = "StudyInstanceUID,report\n1.2.3,Clear.\n"
REPORT_BY_ACCESSION = "accession,report\nA1,Clear.\n"


@pytest.mark.parametrize("table", [REPORT_BY_UID, REPORT_BY_ACCESSION])
@pytest.mark.parametrize("order", [1, -1])
def test_reports_and_images_join_in_either_order(dataset, tmp_path, table, order):
    patient = next(patients_in("test"))
    (tmp_path / "reports.csv").write_text(table)
    header = {"AccessionNumber": "A1", "StudyInstanceUID": "1.2.3", "PatientID": patient}
    (tmp_path / "IM1").write_bytes(dicom([[0, 9]], ViewPosition="PA", PatientAge="040Y", **header))
    for name in ("reports.csv", "IM1")[::order]:
        last = ingest_paths(dataset, tmp_path / name)
    exam = dataset.exams.get()
    assert (exam.source_id, exam.age, dataset.patients.get().split) == ("A1", 40, "test")
    assert (exam.reports.get().text, exam.images.get().projection) == ("Clear.", "PA")

    request_undo(last, member(dataset, "lead", "admin"))
    run_jobs()
    assert (exam.reports.count(), exam.images.count()) == ((1, 0), (0, 1))[order < 0]
    assert (dataset.exams.get().age, dataset.patients.count()) == ((None, 40)[order < 0], 1)


def test_an_exam_in_use_stays_in_its_split_when_its_patient_becomes_known(dataset):
    ingest(dataset, [{"exam_id": n, "report": "Clear."} for n in ("a1", "a2")])
    assert set(dataset.patients.values_list("split", flat=True)) == {"train"}
    new, known = itertools.islice(patients_in("test"), 2)
    ingest(dataset, [{"exam_id": "b", "patient_id": known, "report": "Clear."}])
    build_labels(dataset)
    rows = [{"exam_id": "a1", "patient_id": new}, {"exam_id": "a2", "patient_id": known}]
    source = ingest(dataset, [row | {"frontal": 1} for row in rows])
    assert "in another split" in source.rejections.get().cause
    assert dataset.exams.filter(patient__split="train").count() == 2


@pytest.mark.parametrize("order", [1, -1])
def test_the_latest_message_is_current_and_an_addendum_keeps_the_findings(dataset, tmp_path, order):
    texts = {"1": "Clear.", "2": "Small effusion."}
    for day in list(texts)[::order]:
        (tmp_path / f"{day}.hl7").write_text(message(texts[day], issued=f"2024010{day}"))
        ingest_paths(dataset, tmp_path / f"{day}.hl7")
    (tmp_path / "3.hl7").write_text(message("ADDENDUM: Also a nodule.", issued="20240103"))
    for _ in range(2):
        ingest_paths(dataset, tmp_path)
        assert dict(Report.objects.values_list("text", "is_current")) == {
            "Clear.": False,
            "Small effusion.": False,
            "Small effusion.\n\nADDENDUM: Also a nodule.": True,
        }


def test_a_killed_import_goes_on_where_it_stopped_unless_its_file_has_changed(dataset, monkeypatch):
    monkeypatch.setattr("corpus.ingest.BATCH_SIZE", 2)
    stored, admin = [], member(dataset, "lead", "admin")

    def dies_on_the_third(source, arrivals):
        stored.append([arrival.record.exam_id for arrival in arrivals])
        if len(stored) == 3:
            raise MemoryError
        return store_batch(source, arrivals)

    monkeypatch.setattr("corpus.ingest.store_batch", dies_on_the_third)
    for prefix, resumed in (("a", [["a4"]]), ("b", [["b0"], ["b2", "b3"], ["b4"]])):
        stored.clear()
        table = write_table(
            [{"exam_id": f"{prefix}{n}", "report": "Clear." * (n != 1)} for n in range(5)]
        )
        job, refresh = start_import(create_import(dataset, [table], ReadOptions()), None)
        run_jobs(may_fail=True)
        refresh.refresh_from_db()
        assert refresh.state == "cancelled"
        if prefix == "b":
            table.write_text(table.read_text().replace("Clear", "Edema", 1))
        retry(job, admin)
        run_jobs()
        job.refresh_from_db()
        refresh.refresh_from_db()
        assert (stored[3:], refresh.state) == (resumed, "done")
        assert (job.result["exams"], job.result["rejected"]) == (4, 1)


def test_undoing_restores_the_earlier_report_and_keeps_tags_until_labels_depend_on_it(
    dataset, admin
):
    first = ingest(dataset, ROWS)
    second = ingest(
        dataset, [{"exam_id": "1", "report": "Nodule. Mass."}, {"exam_id": "9", "frontal": 9}]
    )
    tag(dataset, admin, "Nodule.", "nodule")
    with pytest.raises(Refusal, match=f"Import {second.pk} added to its exams"):
        request_undo(first, admin)
    request_undo(second, admin)
    run_jobs()
    assert Report.objects.get(exam__source_id="1", is_current=True).text == ROWS[0]["report"]
    assert (dataset.exams.count(), dataset.patients.count(), Image.objects.count()) == (3, 2, 4)
    assert sorted(dataset.sentences.values_list("text", flat=True)) == [
        "Clear lungs.",
        "No edema.",
        "Nodule.",
    ]
    label_set = build_labels(dataset, trust="suggestions")
    assert labels_of(label_set) == {"1": {}, "2": {}}
    with pytest.raises(Refusal, match=f"label set {label_set.pk} depends on it"):
        request_undo(first, admin)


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


def test_an_unknown_view_waits_for_a_person_and_a_shared_image_is_flagged(
    dataset, curator, tmp_path
):
    for patient in ("p1", "p2"):
        (tmp_path / patient).write_bytes(
            dicom([[0, 9]], AccessionNumber=f"A{patient}", PatientID=patient)
        )
    (tmp_path / "own").write_bytes(dicom([[3, 9, 4]], AccessionNumber="A3", ViewPosition="LL"))
    unknown, shared = ingest_paths(dataset, tmp_path).job.result["warnings"]
    assert ("2 images are of unknown view" in unknown, "2 images are also" in shared) == (
        True,
        True,
    )
    assert [list(own) for own in first_images(dataset.exams.all()).values()] == [["lateral"]]

    client, first = client_of(curator), Image.objects.get(name="p1")
    assert b"Ap2" in client.get(url("flagged-images", dataset)).content
    client.post(url("sort-images", dataset), {f"view-{first.pk}": "frontal"})
    assert b"1 image of unknown view" in client.get(url("sort-images", dataset)).content
    assert first_images(dataset.exams.all())[first.exam_id] == {"frontal": first}


def test_exams_are_found_by_text_finding_view_split_and_cohort(dataset, curator, tmp_path):
    for name, age, view in (
        ("adult", "018Y", "PA"),
        ("child", "017Y", "PA"),
        ("supine", "050Y", "AP"),
    ):
        (tmp_path / name).write_bytes(
            dicom([[0, 9]], AccessionNumber=name, PatientAge=age, ViewPosition=view)
        )
    (tmp_path / "r.csv").write_text(
        "exam_id,report,split\nadult,Cardiomegaly. Clear lungs.,test\nchild,No cardiomegaly.,\nbare,Clear lungs.,\n"
    )
    ingest_paths(dataset, tmp_path)
    assert labels_of(build_labels(dataset, trust="suggestions", cohort="adult-pa")) == {
        "adult": {"cardiomegaly": 1}
    }
    for wanted, found in (
        ({"search": "CARDIOMEG lungs"}, ["adult"]),
        ({"search": "lungs."}, ["adult", "bare"]),
        ({"search": "child"}, ["child"]),
        ({"finding": "cardiomegaly"}, ["adult"]),
        ({"view": "none"}, ["bare"]),
        ({"split": "test", "search": "clear"}, ["adult"]),
        ({"cohort": "adult-pa"}, ["adult"]),
    ):
        assert [
            e.source_id for e in find_exams(curator, dataset, ExamFilter(**wanted), 0, 9)
        ] == found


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
