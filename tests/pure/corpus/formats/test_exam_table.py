import datetime
import gzip

import openpyxl
import pytest

from common.refusal import Refusal
from corpus.formats.records import Rejected
from tests.pure.reading import records_of

CLEAN = 'exam_id,report,age\n007,"Clear, café.\nNo edema.",40\n008,Cardiomegaly.,\n'


def read(tmp_path, content, name="exams.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return records_of(path, **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        'Exam ID;Report Text;AGE\n007;"Clear, café.\nNo edema.";40,0\n008;Cardiomegaly.;NA\n',
        'accession\treport\tage\n007\t"Clear, café.\nNo edema."\t040Y\n008\tCardiomegaly.\n',
        "Chest exams, 2024\n\n" + CLEAN + ",,\n\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert [(r.exam_id, r.report, r.age) for r in read(tmp_path, content)] == [
        ("007", "Clear, café.\nNo edema.", 40),
        ("008", "Cardiomegaly.", None),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,Clear, no edema,40,x.png", "more cells"),
        ("1,Clear, no edema,,", "the age 'no edema'"),
        ("1,#NAME?,,", "for a formula"),
        ("1,,,", "neither a report nor an image"),
        ("1,Clear,,../secret.png", "outside"),
        ("1,Clear,,/etc/hostname", "outside"),
        ('1,"Clear"ish,,', "quotation mark"),
    ],
)
def test_a_bad_row_is_named_and_the_next_is_read(tmp_path, row, cause):
    records = read(tmp_path, f"exam_id,report,age,frontal\n{row}\n2,Fine,,\n")
    assert isinstance(records[0], Rejected)
    assert cause in records[0].cause
    assert records[-1].exam_id == "2"


@pytest.mark.parametrize(
    "content", ["", "key,words\n1,x\n", "exam_id,age\n1,2\n", b"\x81\x00\xff\x8d" * 40]
)
def test_an_unusable_table_is_refused(tmp_path, content):
    with pytest.raises(Refusal):
        read(tmp_path, content)


def test_a_date_that_reads_two_ways_is_asked_about(tmp_path):
    doubtful = "exam_id,report,date\n1,x,01/02/2024\n"
    with pytest.raises(Refusal, match=r"line 2.*01/02/2024.*--date-order"):
        read(tmp_path, doubtful)
    assert read(tmp_path, doubtful, date_order="mdy")[0].date == datetime.date(2024, 1, 2)
    settled = read(tmp_path, doubtful + "2,x,25/02/2024\n3,x,2024-03-04\n4,x,5 Mar 2024\n")
    assert [str(r.date) for r in settled] == [
        "2024-02-01",
        "2024-02-25",
        "2024-03-04",
        "2024-03-05",
    ]


def test_every_kind_of_table_reads_alike(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    for row in (
        ["Chest"],
        [],
        ["Accession #", "Report Text", "Age"],
        [7, "Clear, café.\nNo edema.", 40.0],
    ):
        sheet.append(row)
    sheet.append(["008", "Cardiomegaly."])
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "exams.xlsx")
    lines = '{"exam_id": "007", "report": "Clear, café.\\nNo edema.", "age": 40}\n\n{"report": "Cardiomegaly.", "exam_id": "008", "age": null}'
    for records in (
        records_of(tmp_path / "exams.xlsx"),
        read(tmp_path, lines, "exams.jsonl"),
        read(tmp_path, gzip.compress(CLEAN.encode("cp1252")), "exams.csv.gz"),
        read(
            tmp_path, CLEAN.replace(",", "\t").replace("\t c", ", c").encode("utf-16"), "excel.txt"
        ),
    ):
        assert [(r.exam_id, r.report, r.age) for r in records] == [
            ("007", "Clear, café.\nNo edema.", 40),
            ("008", "Cardiomegaly.", None),
        ]


def test_the_encoding_is_found_where_the_first_accent_is(tmp_path):
    rows = "".join(f"{number},{'Clear lungs. ' * 80}\n" for number in range(1100))
    for encoding in ("cp1252", "utf-8", "utf-16"):
        content = f"exam_id,report\n{rows}last,Café \N{EN DASH} 5 °C\n".encode(encoding)
        assert read(tmp_path, content)[-1].report == "Café \N{EN DASH} 5 °C"


def test_sections_in_columns_become_one_report_and_columns_can_be_named(tmp_path):
    table = "Auftrag;History;Befund;Impression;text\n1;Cough;Clear.;Normal.;ignore me\n"
    with pytest.raises(Refusal, match="--column exam_id=NAME"):
        read(tmp_path, table)
    [exam] = read(
        tmp_path, table, columns={"exam_id": "auftrag", "findings": "Befund", "report": ""}
    )
    assert exam.report == "INDICATION: Cough\n\nFINDINGS: Clear.\n\nIMPRESSION: Normal."
    with pytest.raises(Refusal, match="No table has a column 'Bericht'"):
        read(tmp_path, table, columns={"exam_id": "auftrag", "report": "Bericht"})


def test_an_id_that_excel_rounded_is_rejected_and_one_that_it_guarded_is_read(tmp_path):
    rounded, guarded = read(tmp_path, 'exam_id,report\n7.79508E+11,x\n"=""007""",y\n')
    assert ("rounded" in rounded.cause, guarded.exam_id) == (True, "007")


def test_rows_of_images_make_exams_by_id_or_by_patient_and_visit(tmp_path):
    by_visit = "patientid,offset,view,filename\n5,0,L,b.png\n5,0,AP Supine,a.png\n5,9,,c.png\n"
    assert [
        (r.exam_id, r.images[0].view, r.images[0].projection) for r in read(tmp_path, by_visit)
    ] == [
        ("a", "lateral", ""),
        ("a", "frontal", "AP"),
        ("c", "unknown", ""),
    ]


def test_utf_8_full_of_no_break_spaces_is_not_taken_for_windows_1252(tmp_path):
    report = "Heart size is normal.".replace(" ", "\N{NO-BREAK SPACE}")
    assert read(tmp_path, f"exam_id,report\n1,{report}\n")[0].report == report


def test_a_column_of_labels_is_never_dropped_in_silence(tmp_path):
    doubted, *exams = read(tmp_path, "exam_id,Mass,Edema\n1.0,1E+00,1\n2,\N{MINUS SIGN}1,yes\n")
    assert doubted.item == "exams.csv, column Edema"
    assert [(exam.exam_id, exam.labels) for exam in exams] == [
        ("1", {"Mass": "1"}),
        ("2", {"Mass": "-1"}),
    ]


@pytest.mark.parametrize("header", ["Status", "Report Status", "RESULT_STATUS", "rpt-status"])
def test_each_row_has_the_status_of_its_column(tmp_path, header):
    table = f"exam_id,{header},report\n1,FINAL,A\n1,Cancelled,A\n2,scheduled,\n3,Outpatient,B\n"
    final, withdrawn, pending, unknown = read(tmp_path, table)
    assert [(r.status, r.report) for r in (final, withdrawn, pending)] == [
        ("final", "A"),
        ("withdrawn", ""),
        ("pending", ""),
    ]
    assert "the status 'Outpatient'" in unknown.cause


def test_the_reports_status_goes_before_another_and_has_its_time(tmp_path):
    table = "exam_id,status,report status,signed at,report\n1,Complete,Prelim,25/03/2024 14:30,A\n"
    [exam] = read(tmp_path, table)
    assert exam.status == "preliminary"
    assert exam.issued == datetime.datetime(2024, 3, 25, 14, 30, tzinfo=datetime.UTC)


def test_a_status_beside_images_alone_is_not_a_reports(tmp_path):
    [exam] = read(tmp_path, "exam_id,status,frontal\n1,Outpatient,a.png\n")
    assert exam.status == ""


def test_a_column_of_addenda_adds_to_the_report(tmp_path):
    first, second = read(tmp_path, "exam_id,report,addendum\n1,Clear.,A nodule.\n2,Clear.,N\n")
    assert (first.report, second.report) == ("Clear.\n\nADDENDUM: A nodule.", "Clear.")


def test_an_unreadable_detail_is_listed_and_does_not_cost_the_row(tmp_path):
    *notes, exam = read(tmp_path, "exam_id,report,age,sex,date\n1,Clear.,old,2,spring\n")
    assert (exam.report, exam.age, exam.sex, exam.date) == ("Clear.", None, "", None)
    assert [note.cause.split()[1] for note in notes] == ["age", "sex", "date"]

    records = read(tmp_path, "exam_id,report,age\n" + "1,Clear.,adult\n" * 30)
    listed = [record for record in records if isinstance(record, Rejected)]
    assert (len(records) - len(listed), len(listed)) == (30, 21)
    assert listed[-1].cause.startswith("30 values")


def test_markup_and_a_workbooks_escapes_leave_a_report(tmp_path):
    marked, escaped = read(tmp_path, "exam_id,report\n1,<b>No</b> edema\n2,Clear_x000A_Edema\n")
    assert (marked.report, escaped.report) == ("No edema", "Clear\nEdema")


def test_json_that_is_not_a_table_is_named(tmp_path):
    lines = '{"exam_id": 1, "findings": {"left": "Edema."}, "impression": "No change."}\n{"exam_id": 2, "findings": "Clear.", "notes": {"a": 1}}'
    nested, exam = read(tmp_path, lines, "exams.jsonl")
    assert (nested.cause, exam.exam_id) == ("findings is a JSON object, and not text", "2")
    with pytest.raises(Refusal, match="JSON Lines"):
        read(tmp_path, '[{"exam_id": 1, "report": "Clear."}]', "exams.json")
