import pytest

from tests.messages import header, joined, obr, obx
from tests.pure.corpus.formats.hl7.reading import read_feed


@pytest.mark.parametrize(
    ("segments", "report"),
    [
        ([obx(r"a\F\b\S\c\T\d\R\e\E\f")], "a|b^c&d~e\\f"),
        ([obx("a^b & c~d")], "a^b & c\nd"),
        ([obx(r"a\.br\b\.sp\c\.sp 2\d\.ce\e\X0D0A\f")], "a\nb\nc\n\nd\ne\nf"),
        ([obx(r"a\.sk 3\b\.in+4\c\.ti -4\d\.nf\e\.fi\f")], "a b c d e f"),
        ([obx(r"\H\No\N\ \Zbold\mass\C2842\.")], "No mass."),
        ([obx(r"In C:\x, a mass.")], r"In C:\x, a mass."),
        (["OBX|1|TX|||No pneumo", "ADD|tho", "ADD|rax.||||||F"], "No pneumothorax."),
        ([obx("No pleural"), "ADD|effusion."], "No pleural\neffusion."),
        ([obx("Clear.\r\rMSH Hospital")], "Clear.\n\nMSH Hospital"),
    ],
)
def test_text_is_read_as_the_standard_and_senders_write_it(tmp_path, segments, report):
    [exam], _ = read_feed(tmp_path, joined(header(), obr(), *segments))
    assert (exam.report, exam.status) == (report, "final")
