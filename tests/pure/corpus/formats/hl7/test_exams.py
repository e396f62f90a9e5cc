import datetime

from tests.messages import header, joined, message, obr, obx
from tests.pure.corpus.formats.hl7.reading import read_feed


def test_a_message_gives_its_exam_with_names_and_ids_masked(tmp_path):
    text = "Jane Small, MRN4242. Small effusion. Seen by Dr Welby."
    [exam], _ = read_feed(tmp_path, message(text, issued="202401021230-0500"))
    assert exam.report == "XXXX, XXXX. Small effusion. Seen by Dr XXXX."
    assert (exam.exam_id, exam.patient_id, exam.age, exam.sex) == ("ACC7001", "MRN4242", 63, "F")
    assert exam.date == datetime.date(2024, 1, 1)
    assert exam.issued == datetime.datetime(2024, 1, 2, 17, 30, tzinfo=datetime.UTC)


def test_the_orders_of_one_exam_make_one_report(tmp_path):
    segments = [
        header(),
        "ORC|RE",
        obr(accession="A1"),
        obx("Edema."),
        "ORC|RE",
        obr(accession="A2"),
        obx("Clear."),
        obr(accession="A1"),
        obx("Mass."),
        obr("X", accession="A1"),
        obr(accession="A3"),
    ]
    exams, rejected = read_feed(tmp_path, joined(*segments))
    assert [(e.exam_id, e.report) for e in exams] == [("A1", "Edema.\n\nMass."), ("A2", "Clear.")]
    assert list(rejected) == ["feed, message 1, order 5"]


def test_of_other_messages_only_a_cancelled_order_is_read(tmp_path):
    order = header(kind="ORM^O01")
    feed = joined(order, "ORC|CA||A1") + joined(order, "ORC|NW||A2") + message("x", kind="ADT^A01")
    exams, rejected = read_feed(tmp_path, feed)
    assert [(exam.exam_id, exam.status) for exam in exams] == [("A1", "withdrawn")]
    assert list(rejected.values()) == [
        "the message is ORM^O01, not ORU^R01",
        "the message is ADT^A01, not ORU^R01",
    ]
