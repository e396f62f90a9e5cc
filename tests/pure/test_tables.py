import datetime
import zipfile

import pytest

from common.refusal import Refusal
from corpus.formats import archives
from corpus.formats.layouts import open_source
from corpus.formats.records import ReadOptions, Rejected

CLEAN = 'exam_id,report,age\n007,"Clear, café.\nNo edema.",40\n008,Cardiomegaly.,\n'


def read(tmp_path, content, **options):
    path = tmp_path / "exams.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(open_source(path, ReadOptions(**options)).records)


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
        ("1,Clear,old,", "the age 'old'"),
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
    "content", ["", "id,words\n1,x\n", "exam_id,age\n1,2\n", b"\x81\x00\xff\x8d" * 40]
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


def test_an_archive_stays_in_its_folder_and_under_its_limit(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../../../escaped.csv", "x" * 100)
    [folder] = archives.unpacked([tmp_path / "a.zip"], tmp_path / "scratch")
    assert list(tmp_path.rglob("escaped.csv")) == [folder / "escaped.csv"]
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 99)
    with pytest.raises(Refusal, match="the limit"):
        list(archives.unpacked([tmp_path / "a.zip"], tmp_path / "scratch"))
