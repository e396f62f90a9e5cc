import gzip
import io
import tarfile
import zipfile

import pytest

from common.refusal import Refusal
from corpus.formats import limits
from tests.pure.reading import exams_of, summary, write, zipped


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
        ({"HARMLESS_TEXT_BYTES": 9}, "a.csv.gz", gzip.compress(b"x" * 10**6), "200 times"),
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


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_second_member_of_one_name_is_listed(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("A1.txt", "Clear.")
        archive.writestr("A1.txt", "Edema.")
    exams, rejected = exams_of(tmp_path / "a.zip")
    assert summary(exams) == [("A1", "", "Clear.")]
    assert "same name" in rejected["A1.txt"]
