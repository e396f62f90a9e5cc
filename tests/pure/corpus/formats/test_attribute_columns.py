import pytest

from common.refusal import Refusal
from corpus.formats import attribute_columns as why
from tests.pure.reading import PNG, exams_of, sources_of, write

ROWS = 40


def table(tmp_path, **columns):
    """Twenty patients with two exams each. A column is a function of the row's number."""
    lines = [["exam_id", "patient_id", "report", *columns]]
    lines += [
        [f"e{n}", f"p{n // 2}", "Clear.", *(str(cell(n)) for cell in columns.values())]
        for n in range(ROWS)
    ]
    return write(tmp_path, {"t.csv": "\n".join(map(";".join, lines))}) / "t.csv"


@pytest.mark.parametrize(
    ("column", "cell", "name", "first"),
    [
        ("Site", lambda n: f"  North   {n}", "site", "North 0"),
        ("ScannerModel", lambda n: "DRX-1", "scanner_model", "DRX-1"),
        ("Site ID", lambda n: n % 3, "site_id", "0"),
        ("Station Name", lambda n: "XR1", "station_name", "XR1"),
        ("Standort", lambda n: ["Süd", "Nord"][n % 2], "standort", "Süd"),
        ("BMI", lambda n: 20.5 + n, "bmi", "20.5"),
        ("kVp", lambda n: "120.0", "kvp", "120"),
        ("oxygen", lambda n: ["none", "mask"][n % 2], "oxygen", "none"),
    ],
)
def test_a_further_column_is_kept(tmp_path, column, cell, name, first):
    exams, rejected = exams_of(table(tmp_path, **{column: cell}))
    assert (exams[0].attributes, rejected) == ({name: first}, {})


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("Pt", lambda n: f"Jane {'abcdefghijklmnopqrst'[n // 2]}ones", why.NUMBERING),
        ("Hospital ID", lambda n: 1000 + n // 2, why.NUMBERING),
        ("Fall", lambda n: 40012345 + n // 20, why.NUMBERING),
        ("n", lambda n: n, why.NUMBERING),
        ("EncounterID", lambda n: n % 2, why.NUMBERING),
        ("source", lambda n: "https://example.org/case", why.NUMBERING),
        ("Arzt", lambda n: "MEIER^ANNA", why.NUMBERING),
        ("ZIP", lambda n: 1234, why.PERSONAL),
        ("Year of birth", lambda n: 1950, why.PERSONAL),
        ("Requested by", lambda n: "Jones", why.PERSONAL),
        ("MeSH", lambda n: "normal", why.DIAGNOSES),
        ("Problems", lambda n: "Cardiomegaly", why.DIAGNOSES),
        ("Finding Labels", lambda n: "Mass|Nodule", why.DIAGNOSES),
        ("clinical_notes", lambda n: "Cough", why.FREE_TEXT),
        ("ward", lambda n: "she was moved here after her fall at home last week", why.FREE_TEXT),
        ("admitted", lambda n: "03.04.2021", why.DATES),
        ("MRN", lambda n: 7, why.ANOTHER_FIELD),
        ("extra", lambda n: "n/a", why.EMPTY),
    ],
)
def test_a_doubtful_column_is_kept_only_when_named(tmp_path, column, cell, cause):
    path = table(tmp_path, **{column: cell})
    assert sources_of(path)[0].mapping.left_out == {column: cause}
    assert not any(exam.attributes for exam in exams_of(path)[0])
    named, _ = exams_of(path, attribute_columns=[column.upper()])
    assert list(named[0].attributes.values()) == [str(cell(0))] * (cause != why.EMPTY)


def test_one_telling_value_is_dropped_and_its_column_stays(tmp_path):
    exams, _ = exams_of(table(tmp_path, ward=lambda n: "call 555 123 4567" if n == 3 else "ICU"))
    assert [exam.attributes for exam in exams[2:4]] == [{"ward": "ICU"}, {}]


def test_naming_columns_leaves_out_the_others_and_a_field_cannot_be_named(tmp_path):
    path = table(tmp_path, site=lambda n: "A", ward=lambda n: "B")
    assert exams_of(path, attribute_columns=["ward"])[0][0].attributes == {"ward": "B"}
    assert exams_of(path, attribute_columns=[""])[0][0].attributes == {}
    with pytest.raises(Refusal, match="read as the field patient_id"):
        exams_of(path, attribute_columns=["patient_id"])


def test_an_accession_number_beside_an_exam_id_is_kept_and_masked(tmp_path):
    files = {
        "both.csv": "exam_id,Accession No,report\ne1,RAD77A,Clear (RAD77A).\n",
        "one.csv": "Accession No,report\nRAD77A,Clear.\n",
    }
    [both], _ = exams_of(write(tmp_path, files) / "both.csv")
    assert (both.exam_id, both.accession, both.report) == ("e1", "RAD77A", "Clear (XXXX).")
    assert "accession" not in sources_of(tmp_path / "one.csv")[0].mapping.columns


def test_a_view_without_an_image_becomes_an_attribute(tmp_path):
    write(tmp_path, {"t.csv": "exam_id,View Position,mass\ne1,AP,1\n"})
    assert exams_of(tmp_path / "t.csv")[0][0].attributes == {"view_position": "AP"}


def test_a_message_gives_its_site_ward_and_class_but_no_bed(tmp_path):
    message = (
        "MSH|^~\\&|RIS|NORTH|||20200101||ORU^R01|1|P|2.5\rPID|||p1\rPV1||E|ICU^12^B\r"
        "OBR|1||e1\rOBX|1|TX|||Clear.\r"
    )
    [exam], _ = exams_of(write(tmp_path, {"m.hl7": message}) / "m.hl7")
    assert exam.attributes == {"site": "NORTH", "ward": "ICU", "patient_class": "emergency"}


def test_chestx_ray14_needs_no_images(tmp_path):
    rows = "Image Index,Finding Labels,Patient ID,View Position\n1.png,Mass,1,AP\n2.png,Mass,1,PA\n"
    folder = write(tmp_path / "nih", {"Data_Entry_2017.csv": rows})

    def read(**options):
        exams, _ = exams_of(folder, **options)
        return [(e.exam_id, len(e.images), e.attributes.get("view_position")) for e in exams]

    assert read() == [("1.png", 0, "AP"), ("2.png", 0, "PA")]
    write(folder, {"images/2.png": PNG})
    assert read() == [("2.png", 1, None)]
    assert read(keep_missing_images=True) == [("1.png", 0, "AP"), ("2.png", 1, "PA")]
