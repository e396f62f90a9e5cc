import zipfile

import openpyxl
import pytest

from common.refusal import Refusal
from corpus.formats.tables import Table
from tests.pure.reading import exams_of, zipped

HEADER = ["exam_id", "report"]


def workbook(path, hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def with_xml_replaced(path, old, new):
    with zipfile.ZipFile(path) as packed:
        parts = {name: packed.read(name).decode() for name in packed.namelist()}
    assert any(old in part for part in parts.values())
    path.write_bytes(zipped({name: part.replace(old, new) for name, part in parts.items()}))
    return path


def test_each_sheet_is_read_or_named(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx",
        hidden=["Old"],
        Old=[[*HEADER, "age"], ["1", "Edema.", 40]],
        May=[HEADER, ["1", "Clear."]],
        June=[["Title"], ["Findings", "Accession"], ["Mass.", "2"]],
        Notes=[["Exported by the RIS"]],
        Checked=[["exam_id", "seen"], ["1", 1]],
        Empty=[],
    )
    exams, rejected = exams_of(path)
    assert [(exam.exam_id, exam.report) for exam in exams] == [
        ("1", "Clear."),
        ("2", "FINDINGS: Mass."),
    ]
    assert rejected.keys() == {f"a.xlsx, sheet {name}" for name in ("Old", "Notes", "Checked")}
    assert "hidden" in rejected["a.xlsx, sheet Old"]


def test_a_table_that_must_be_whole_is_not_read_from_one_of_two_sheets(tmp_path):
    sheets = {"A": [["case"], ["1"]], "B": [["case"], ["2"]]}
    with pytest.raises(Refusal, match="one sheet"):
        Table(workbook(tmp_path / "a.xlsx", **sheets), {"case": []}, ["case"])
    table = Table(workbook(tmp_path / "b.xlsx", ["A"], **sheets), {"case": []}, ["case"])
    assert [row.cells["case"] for row in table] == ["2"]


@pytest.mark.parametrize(
    ("stored", "report"),
    [
        ("><f>Z9</f><v />", None),
        ("><f>Z9</f><v>0</v>", None),  # as XlsxWriter leaves it
        (' t="str"><f>Z9</f><v></v>', "IMPRESSION: Stable."),
        (' t="str"><f>Z9</f><v>Mass.</v>', "FINDINGS: Mass.\n\nIMPRESSION: Stable."),
    ],
)
def test_a_formula_is_read_by_its_value_and_rejected_without_one(tmp_path, stored, report):
    rows = [["exam_id", "findings", "impression", "unused"], ["1", "=Z9", "Stable.", "=Z8"]]
    path = with_xml_replaced(workbook(tmp_path / "a.xlsx", A=rows), "><f>Z9</f><v />", stored)
    exams, rejected = exams_of(path)
    if report:
        assert [exam.report for exam in exams] == [report]
    else:
        assert exams == []
        assert "findings is a formula without a value" in rejected["a.xlsx, line 2"]


def test_a_formula_without_a_value_is_not_an_absent_label(tmp_path):
    rows = [["exam_id", "Mass"], ["1", "=Z9"], ["2", 1]]
    exams, rejected = exams_of(workbook(tmp_path / "a.xlsx", A=rows), label_columns=["Mass"])
    assert [exam.exam_id for exam in exams] == ["2"]
    assert "formula" in rejected["a.xlsx, line 2"]


def test_an_id_of_more_digits_than_excel_keeps_is_rejected(tmp_path):
    ids = [123456789012345, 1234567890123450, 12345678901234567890, "12345678901234567890"]
    rows = [HEADER, *([each, "Clear."] for each in ids)]
    exams, rejected = exams_of(workbook(tmp_path / "a.xlsx", A=rows))
    assert [exam.exam_id for exam in exams] == ["123456789012345", "12345678901234567890"]
    assert ["rounded" in cause for cause in rejected.values()] == [True, True]
