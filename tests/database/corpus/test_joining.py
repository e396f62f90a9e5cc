import collections
import hashlib
import itertools

import pytest

from catalog.undoing import request_undo
from corpus.identity import split_of
from tests.database.building import (
    build_labels,
    ingest,
    ingest_paths,
    member,
    patients_in,
    run_jobs,
)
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
