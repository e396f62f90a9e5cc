from catalog.exam_search import ExamFilter, find_exams
from tests.database.building import (
    build_labels,
    ingest_paths,
    labels_of,
)
from tests.dicoms import dicom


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
