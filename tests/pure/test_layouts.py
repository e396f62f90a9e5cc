import csv
import datetime
import gzip
import io
import tarfile
import zipfile

import pytest
from pydicom import Dataset

from common.refusal import Refusal
from corpus.formats import limits
from corpus.formats.checks import checked_records
from corpus.formats.dicom_headers import view_of, without_identity
from corpus.formats.layouts import open_sources
from corpus.formats.radiographs import decode_radiograph
from corpus.formats.records import ExamRecord, ReadOptions
from corpus.report_text.sentences import Section, split_report
from tests.dicoms import dicom
from tests.messages import message
from tests.pure.reading import exams_of

PNG = b"\x89PNG and no more"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def summary(exams):
    return [(e.exam_id, e.patient_id, e.report, *(i.view for i in e.images)) for e in exams]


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
    assert (rejected.keys(), "modality CT" in rejected["ct"]) == ({"ct", "notes.pdf"}, True)


def test_mimic_cxrs_folders(tmp_path):
    report = "      FINAL REPORT\n EXAMINATION:  CHEST\n \n FINDINGS: \n \n There is no focal\n consolidation.\n"
    files = {
        "files/p10/p10000032/s50414267.txt": report,
        "files/p10/p10000032/s50414267/abc.jpg": PNG,
        "mimic-cxr-2.0.0-metadata.csv.gz": gzip.compress(
            b"dicom_id,study_id,ViewPosition\nabc,1,LL\n"
        ),
    }
    exams, rejected = exams_of(write(tmp_path / "in", files))
    image, text = sorted(exams, key=lambda exam: exam.report)
    assert (summary([image]), rejected) == ([("50414267", "10000032", "", "lateral")], {})
    assert (text.exam_id, text.patient_id) == ("50414267", "10000032")
    assert [normalised for *_, normalised in split_report(text.report)] == [
        "chest",
        "there is no focal consolidation",
    ]


def test_hl7_in_a_batch_with_escapes_and_wrapped_lines(tmp_path):
    text = [
        r"Jane Small, MRN4242. Small effusion \T\ no~edema, 1\F\2.\.br\C:\x",
        "Seen by Dr Welby.",
    ]
    batch = "".join(
        [
            "FHS|^~\\&\rBHS|^~\\&\r",
            f"\x0b{message(text)}\x1c\r",
            message("x", kind="ADT^A01"),
            message("x", status="X"),
            "BTS|3\rFTS|1\r",
        ]
    )
    for ends in ("\r", "\r\n"):
        [exam], rejected = exams_of(write(tmp_path / "in", {"feed": batch.replace("\r", ends)}))
        assert (
            exam.report == "XXXX, XXXX. Small effusion & no\nedema, 1|2.\nC:\\x\nSeen by Dr XXXX."
        )
        assert (exam.exam_id, exam.patient_id, exam.age, exam.sex) == (
            "ACC7001",
            "MRN4242",
            63,
            "F",
        )
        assert exam.date == datetime.date(2024, 1, 1)
        assert rejected == {
            "feed, message 2": "the message is ADT^A01, not ORU^R01",
            "feed, message 3": "the result was cancelled or withdrawn",
        }


@pytest.mark.parametrize(
    ("header", "view"),
    [
        ({"ViewPosition": "LARGE LATERAL"}, ("lateral", "")),
        ({"ViewPosition": "AP", "SeriesDescription": "lateral"}, ("frontal", "AP")),
        ({"CodeValue": "272479007"}, ("frontal", "PA")),
        ({"CodeMeaning": "left lateral"}, ("lateral", "")),
        ({"SeriesDescription": "Chest_PA"}, ("frontal", "PA")),
        ({"SeriesDescription": "CHEST PA AND LAT"}, ("unknown", "")),
        ({"SeriesDescription": "Left lateral decubitus"}, ("other", "")),
        ({"StudyDescription": "Chest PA"}, ("unknown", "")),
        ({"ViewPosition": "AP", "BodyPartExamined": "KNEE"}, ("unknown", "")),
    ],
)
def test_a_dicom_view_is_stated_or_unknown(header, view):
    file, code = Dataset(), Dataset()
    for name, value in header.items():
        setattr(code if name.startswith("Code") else file, name, value)
    file.ViewCodeSequence = [code]
    assert view_of(file) == view


def test_no_real_header_without_a_view_position_is_taken_for_a_frontal(real_data):
    with (real_data / "reference/open-i-dicom-headers.csv").open(newline="") as file:
        pairs = {(row["View Position"], row["Body Part Examined"]) for row in csv.DictReader(file)}
    for position, part in pairs:
        header = Dataset()
        header.ViewPosition, header.BodyPartExamined = position, part
        stated = "frontal" if position in ("PA", "AP") else "lateral"
        assert view_of(header).view == (stated if position and "CHEST" in part else "unknown")


def test_a_copy_without_identity_shows_the_same_pixels(real_data):
    for name in ("chest/RG1_J2KI.dcm", "not-chest/RG3_JPLL.dcm"):
        whole = (real_data / "dicom" / name).read_bytes()
        copy = without_identity(whole)
        assert b"CompressedSamples" in whole
        assert b"CompressedSamples" not in copy
        assert decode_radiograph(copy).picture() == decode_radiograph(whole).picture()


def test_open_is_xml_and_csv_give_the_same_sentences(real_data, tmp_path):
    def sentences(name):
        records = checked_records(open_sources([real_data / name], tmp_path, ReadOptions()))
        found = {}
        for exam in (each for each in records if isinstance(each, ExamRecord)):
            spans = [(section, words) for section, _, _, words in split_report(exam.report)]
            found.setdefault(exam.exam_id, []).extend(spans)
        return found

    from_xml, from_csv = sentences("open-i-xml"), sentences("open-i")
    assert (len(from_xml), len(from_csv)) == (2972, 2896)
    # The CSV has been through Excel, which turned two indications, "+PPD", into "#NAME?".
    for exam in ("1555", "3477"):
        assert from_csv[exam].pop(0) == (Section.INDICATION, "#name?")
        from_xml[exam] = [each for each in from_xml[exam] if each[0] != Section.INDICATION]
    assert {exam: from_xml[exam] for exam in from_csv} == from_csv


def test_xml_entities_are_not_expanded(tmp_path):
    entity = '<!DOCTYPE a [<!ENTITY b "c">]><eCitation><IUXRId id="1"/>&b;</eCitation>'
    exams, rejected = exams_of(write(tmp_path / "in", {"1.xml": entity}))
    assert (exams, "entities" in rejected["1.xml"]) == ([], True)


def test_an_archive_writes_only_files_and_only_into_its_folder(tmp_path):
    (tmp_path / "in").mkdir()
    with tarfile.open(tmp_path / "in/a.tar.gz", "w:gz") as archive:
        for name, content in (
            ("../../../../out.txt", b"x"),
            ("b.zip", zipped({"A1.txt": "Clear."})),
        ):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "elsewhere.txt")
        archive.addfile(link)
    exams, rejected = exams_of(tmp_path / "in")
    assert summary(exams) == [("A1", "", "Clear.")]
    assert rejected.keys() == {"../../../../out.txt", "link.txt"}
    assert [path.name for path in tmp_path.rglob("*.txt")] == ["A1.txt"]


@pytest.mark.parametrize(
    ("lowered", "name", "content", "cause"),
    [
        ({"MAX_UNPACKED_BYTES": 99}, "a.zip", zipped({"a": "x" * 100}), "GiB"),
        (
            {"MAX_ARCHIVE_MEMBERS": 2},
            "a.zip",
            zipped({"b.zip": zipped({"c": "", "d": ""})}),
            "2 members",
        ),
        ({"HARMLESS_UNPACKED_BYTES": 9}, "a.csv.gz", gzip.compress(b"x" * 10**6), "200 times"),
        ({"HARMLESS_UNPACKED_BYTES": 9}, "a.xlsx", zipped({"a": "x" * 10**6}), "200 times"),
        (
            {},
            "a.zip",
            zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({})})})}),
            "3 deep",
        ),
        ({}, "a.csv", b"x" * 2**24, "a line of over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused_with_its_name(
    tmp_path, monkeypatch, lowered, name, content, cause
):
    for limit, value in lowered.items():
        monkeypatch.setattr(limits, limit, value)
    with pytest.raises(Refusal, match=f"{cause}.*the limit"):
        exams_of(write(tmp_path, {name: content}) / name)


@pytest.mark.parametrize("table", ["exam_id,report\nA1,{}\n", "exam_id,report,frontal\nA1,{},x\n"])
def test_a_name_in_the_exams_dicom_header_is_masked_in_its_report(tmp_path, table):
    files = {
        "r.csv": table.format("Ms Quill has edema."),
        "x": dicom([[0, 1]], AccessionNumber="A1", PatientName="Quill^Ann"),
    }
    records, _ = exams_of(write(tmp_path / "in", files))
    assert [each.report for each in records if each.report] == ["Ms XXXX has edema."]
