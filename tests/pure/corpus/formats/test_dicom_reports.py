import datetime
import io

import pydicom
import pytest
from pydicom import uid

from tests.dicoms import dicom
from tests.pure.reading import PNG, exams_of, labelled, summary, write
from tests.structured_reports import (
    code,
    coded,
    container,
    dataset,
    findings,
    item,
    structured_report,
    text,
)

CONTEXT = {"relationship": "HAS OBS CONTEXT"}


@pytest.fixture
def read(tmp_path):
    def exam_or_cause(content):
        exams, rejected = exams_of(write(tmp_path / "in", {"SR1": content}))
        return exams[0] if exams else rejected["SR1"]

    return exam_or_cause


def test_sections_are_known_by_code_and_only_this_exams_give_labels(read):
    exam = read(
        structured_report(
            text("Organization", "Mass General", **CONTEXT),
            container("Anamnese", text("History", "Pneumonia?")),
            container("Previous Findings", text("Finding", "Effusion.")),
            container("Befund", text("Finding", "Große Kardiomegalie"), text("Finding", "No mass")),
            container("Key Images", text("Key Object Description", "Nodule")),
            container("Impressions", text("Impression", "Edema.")),
        )
    )
    assert exam.report == (
        "INDICATION: Pneumonia?\n\nCOMPARISON: Effusion.\n\nFINDINGS: Große Kardiomegalie\n\n"
        "No mass\n\nIMPRESSION: Edema."
    )
    assert labelled(exam.report) == ["grosse kardiomegalie", "no mass", "edema"]


def test_a_section_of_a_local_name_does_not_fall_under_the_history(read):
    exam = read(
        structured_report(
            container("Clinical history", text("Text", "Cough.")),
            container("Local section", text("Report Text", "The heart is enlarged.")),
        )
    )
    assert labelled(exam.report) == ["the heart is enlarged"]


def test_an_answer_stays_with_its_question(read):
    measured = dataset(NumericValue="3", MeasurementUnitsCodeSequence=code("cm"))
    absent = coded("Presence", "Absent", relationship="HAS CONCEPT MOD")
    exam = read(
        structured_report(
            container(
                "Findings",
                text("Pneumothorax", "None"),
                container("Pleural effusion", text("Finding", "Not seen")),
                coded("Finding", "Cardiomegaly", absent),
                container(
                    "Lungs",
                    text("Text", "A mass of"),
                    item("NUM", "Diameter", MeasuredValueSequence=[measured]),
                    text("Text", "is new."),
                    continuity="CONTINUOUS",
                ),
            )
        )
    )
    assert labelled(exam.report) == [
        "pneumothorax: none",
        "pleural effusion: not seen",
        "cardiomegaly: absent",
        "a mass of 3 cm is new",
    ]


def test_the_names_and_ids_of_its_header_and_its_tree_are_masked(read):
    exam = read(
        structured_report(
            item("PNAME", "Person Observer Name", PersonName="Quillfeather^Ada", **CONTEXT),
            text("Finding", "Zorblax, ID 55A21, seen by Quillfeather and Vexley, has edema."),
            PatientName="Zorblax^Bo",
            PatientID="55A21",
            VerifyingObserverSequence=[dataset(VerifyingObserverName="Vexley^Cy")],
        )
    )
    assert exam.report == "FINDINGS: XXXX, ID XXXX, seen by XXXX and XXXX, has edema."


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ({}, "final"),
        ({"VerificationFlag": "UNVERIFIED"}, "preliminary"),
        ({"VerificationFlag": "UNVERIFIED", "PreliminaryFlag": "FINAL"}, "final"),
        ({"PreliminaryFlag": "PRELIMINARY"}, "preliminary"),
        ({"CompletionFlag": "PARTIAL"}, "preliminary"),
        ({"PredecessorDocumentsSequence": [dataset(StudyInstanceUID="2.25.2")]}, "corrected"),
    ],
)
def test_its_flags_give_its_status(read, flags, status):
    exam = read(findings("Clear.", ContentDate="20240131", ContentTime="0930", **flags))
    issued = datetime.datetime(2024, 1, 31, 9, 30, tzinfo=datetime.UTC)
    assert (exam.status, exam.issued) == (status, issued)


def test_an_addendum_alone_adds_to_the_report(read):
    exam = read(structured_report(container("Addendum", text("Finding", "A rib is broken."))))
    assert (exam.status, exam.report) == ("addendum", "ADDENDUM: A rib is broken.")


def nested(depth):
    return container("Part", nested(depth - 1)) if depth else text("Finding", "Mass.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (findings("Mass.", title="X-Ray Radiation Dose Report"), "a dose report"),
        (findings("Mass.", title="Imaging Measurement Report"), "measurements"),
        (findings("Mass.", SOPClassUID=uid.ChestCADSRStorage), "a device's record"),
        (
            structured_report(
                coded("Observer Type", "Device", **CONTEXT),
                text("Finding", "Mass."),
                VerificationFlag="UNVERIFIED",
            ),
            "a program's findings",
        ),
        (structured_report(container("Findings")), "holds no text"),
        (structured_report(nested(40)), "levels deep"),
        (findings("Mass. " * 200_000), "MiB, the limit"),
    ],
    ids=range(7),
)
def test_what_no_radiologist_wrote_is_no_report(read, content, cause):
    assert cause in read(content)


@pytest.mark.parametrize("has_delimiters", [False, True])
def test_a_file_that_is_cut_short_is_not_read_as_a_shorter_report(read, has_delimiters):
    document = pydicom.dcmread(io.BytesIO(findings("There is a pneumothorax? No, there is not.")))
    for element in document.iterall():
        element.is_undefined_length = has_delimiters and element.VR == "SQ"
    document.save_as(content := io.BytesIO())
    whole = content.getvalue()
    assert read(whole).report.endswith("is not.")
    for length in range(len(whole) - 90, len(whole), 3):
        assert isinstance(read(whole[:length]), str), length


def test_beside_a_table_it_counts_unless_the_table_has_the_reports(tmp_path):
    files = {"a.png": PNG, "SR1": findings("Edema."), "IM1": dicom([[0, 1]], AccessionNumber="A1")}
    images = write(tmp_path / "images", files | {"t.csv": "exam_id,frontal\nA1,a.png\n"})
    exams, rejected = exams_of(images)
    assert summary(exams) == [("A1", "", "", "frontal"), ("A1", "", "FINDINGS: Edema.")]
    assert rejected.keys() == {"IM1"}

    reports = write(tmp_path / "reports", files | {"t.csv": "exam_id,report\nA1,Clear.\n"})
    exams, rejected = exams_of(reports)
    assert [exam.report for exam in exams if exam.report] == ["Clear."]
    assert "a table beside it holds the reports" in rejected["SR1"]


def test_dcmtks_example_is_read(real_data):
    [exam], _ = exams_of(real_data / "dicom" / "no-image" / "test-SR.dcm")
    assert exam.report.startswith("A mass of 3 cm was detected.")
