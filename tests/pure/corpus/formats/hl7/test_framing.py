import pytest

from tests.messages import header, joined, message, obr, obx
from tests.pure.corpus.formats.hl7.reading import read_feed

TWO = [message("Clear.", "A1"), message("Mass.", "A2")]


@pytest.mark.parametrize(
    "content",
    [
        "FHS|^~\\&\rBHS|^~\\&\r" + "".join(TWO) + "BTS|2\rFTS\r",
        "".join(f"\x0b{each}\x1c\r" for each in TWO),
        "".join(f"\x0b{each.rstrip()}\x1c" for each in TWO),
        "\r\n".join(TWO).replace("\r", "\n"),
        "".join(TWO).encode("utf-16"),
        b"".join(each.encode("utf-8-sig") for each in TWO),
        "".join(TWO).translate(str.maketrans("|^~\\&", "!$*/%")),
        "".join(TWO).replace("^~\\&", "^~\\&#"),
    ],
    ids=["batch", "mllp", "bare mllp", "line feeds", "utf-16", "joined", "delimiters", "v2.7"],
)
def test_every_framing_gives_the_same_messages(tmp_path, content):
    exams, rejected = read_feed(tmp_path, content)
    assert [(exam.exam_id, exam.patient_id, exam.report) for exam in exams] == [
        ("A1", "MRN4242", "Clear."),
        ("A2", "MRN4242", "Mass."),
    ]
    assert rejected == {}


def test_each_message_is_decoded_by_its_own_character_set(tmp_path):
    def sent(charset, text, encoding):
        return joined(header(charset=charset), obr(), obx(text)).encode(encoding)

    feed = [
        sent("8859/2", r"Płuca, \XB3\.", "iso8859-2"),
        sent("8859/5", "Норма.", "iso8859-5"),
        sent("UNICODE UTF-8", r"Café \XC3\\XA9\.", "utf-8"),
        sent("", r"Café \XE9\ \XC3A9\.", "cp1252"),
        sent("UNICODE UTF-8", "Café.", "cp1252"),
        sent("KLINGON", "Café.", "cp1252"),
    ]
    exams, rejected = read_feed(tmp_path, b"".join(feed))
    assert [exam.report for exam in exams] == ["Płuca, ł.", "Норма.", "Café é.", "Café é é."]
    assert ["MSH-18" in cause for cause in rejected.values()] == [True, True]


@pytest.mark.parametrize(
    "swollen",
    [message(["x"] * 5001), message("^" * 100_001), joined(header(), *[obr()] * 101)],
    ids=["lines", "fields", "orders"],
)
def test_a_message_past_a_limit_costs_only_itself(tmp_path, swollen):
    exams, rejected = read_feed(tmp_path, swollen + message("Clear."))
    assert [exam.report for exam in exams] == ["Clear."]
    assert rejected["feed, message 1"].endswith("the limit")


def test_a_header_without_its_delimiters_costs_only_its_message(tmp_path):
    exams, rejected = read_feed(tmp_path, "MSH|^|~&|\r" + TWO[0])
    assert [exam.exam_id for exam in exams] == ["A1"]
    assert "does not begin with an MSH" in rejected["feed, message 1"]
