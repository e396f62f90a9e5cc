import pytest

from tests.dicoms import dicom
from tests.pure.reading import exams_of, write


@pytest.mark.parametrize("table", ["exam_id,report\nA1,{}\n", "exam_id,report,frontal\nA1,{},x\n"])
def test_a_name_in_the_exams_dicom_header_is_masked_in_its_report(tmp_path, table):
    files = {
        "r.csv": table.format("Ms Quill has edema."),
        "x": dicom([[0, 1]], AccessionNumber="A1", PatientName="Quill^Ann"),
    }
    records, _ = exams_of(write(tmp_path / "in", files))
    assert [each.report for each in records if each.report] == ["Ms XXXX has edema."]


def test_a_second_report_for_an_exam_needs_a_status(tmp_path):
    table = "accession,status,report\n1,,A\n1,,B\n1,Prelim,C\n1,,A\n"
    exams, rejected = exams_of(write(tmp_path / "in", {"a.csv": table}))
    assert [exam.report for exam in exams] == ["A", "C", "A"]
    assert list(rejected) == ["a.csv, line 3"]


@pytest.mark.parametrize(
    ("stated", "text", "status"),
    [
        ("Corrected", "ADDENDUM: Seen again. IMPRESSION: Nodule.", "addendum"),
        ("Final", "** Final addendum ** A nodule.", "addendum"),
        ("", "Addendum: A nodule.", "addendum"),
        (
            "Corrected",
            "ADDENDUM: Wrong side. FINDINGS: Left nodule. IMPRESSION: Nodule.",
            "corrected",
        ),
        ("Corrected", "A nodule. ADDENDUM: It is old.", "corrected"),
        ("Preliminary", "ADDENDUM: A nodule.", "preliminary"),
    ],
)
def test_an_addendum_that_is_called_final_or_corrected_is_still_one(tmp_path, stated, text, status):
    table = f"exam_id,status,report\n1,{stated},{text}\n"
    [exam], _ = exams_of(write(tmp_path / "in", {"a.csv": table}))
    assert exam.status == status
