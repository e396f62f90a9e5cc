import pytest

from common.refusal import Refusal
from tests.dicoms import dicom
from tests.messages import message
from tests.pure.reading import PNG, exams_of, summary, write


def test_each_loose_file_goes_to_its_reader_by_content(tmp_path):
    files = {
        "A1.txt": "Clear.".encode("utf-16"),
        "A1_PA.jpg": PNG,
        "A2/lateral.png": PNG,
        "A3.png": PNG,
        "IM0001": dicom(
            [[0, 1]], AccessionNumber="A4", PatientID="p", SeriesDescription="Chest LAT"
        ),
        "ct": dicom([[0, 1]], Modality="CT"),
        "notes.pdf": "%PDF",
        "README.txt": "Not a report.",
        "__MACOSX/._A1.txt": "junk",
    }
    exams, rejected = exams_of(write(tmp_path / "in", files))
    assert sorted(summary(exams)) == [
        ("A1", "", "", "frontal"),
        ("A1", "", "Clear."),
        ("A2", "", "", "lateral"),
        ("A3", "", "", "unknown"),
        ("A4", "p", "", "lateral"),
    ]
    assert rejected.keys() == {"ct", "notes.pdf", "README.txt"}
    assert "modality CT" in rejected["ct"]


def test_beside_a_table_of_images_every_file_is_used_or_listed(tmp_path):
    files = {
        "exams.csv": "exam_id,frontal\nA1,a.png\nA2,b.png\n",
        "a.png": PNG,
        "images/b.png": PNG,
        "images/a.png": PNG,
        "IM0001": dicom([[0, 1]]),
        "feed": message("Clear."),
        "letter.docx": "?",
        ".A3.txt": "Edema.",
        ".DS_Store": "?",
    }
    exams, rejected = exams_of(write(tmp_path / "in", files))
    assert [exam.exam_id for exam in exams] == ["A1", "A2", "ACC7001"]
    assert rejected.keys() == {"images/a.png", "IM0001", "letter.docx", ".A3.txt"}
    assert "no row" in rejected["IM0001"]


@pytest.mark.parametrize(
    "public",
    [
        {
            "indiana_reports.csv": "uid,findings,impression\n1,Clear.,\n",
            "indiana_projections.csv": "uid,filename,projection\n1,1.png,Frontal\n",
        },
        {
            "Data_Entry_2017.csv": "Image Index,Finding Labels,Patient ID\n1.png,Mass,1\n",
            "test_list.txt": "1.png",
        },
    ],
)
def test_what_a_public_set_does_not_use_is_listed(tmp_path, public):
    files = {"images/1.png": PNG, "images/2.png": PNG, "ours.csv": "exam_id,report\nA1,Edema.\n"}
    [exam], rejected = exams_of(write(tmp_path / "in", public | files))
    assert exam.images[0].path.name == "1.png"
    assert rejected.keys() == {"images/2.png", "ours.csv"}


@pytest.mark.parametrize(
    ("name", "content"),
    [("A1.txt", "Płuca."), ("a.csv", "exam_id,report\n1,Płuca.\n"), ("a.hl7", message("Płuca."))],
)
def test_a_chosen_encoding_serves_every_kind_of_text(tmp_path, name, content):
    folder = write(tmp_path / "in", {name: content.encode("cp1250")})
    assert exams_of(folder, encoding="cp1250")[0][0].report == "Płuca."
    with pytest.raises(Refusal, match="no encoding 'base64'"):
        exams_of(folder, encoding="base64")
