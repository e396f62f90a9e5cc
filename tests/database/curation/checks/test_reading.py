import pytest

from common.refusal import Refusal
from curation.checks import reading
from curation.checks.references import progress_of, read_reports
from tests.database.building import build_labels, client_of, ingest_reports, member, tag, url
from tests.database.curation.checks.checking import draw

MASS = {"mass": "present"}


@pytest.fixture
def check(dataset, curator):
    ingest_reports(dataset, "Odd spot.", "Odd line.")
    return draw(dataset, curator, readers=2)


def test_a_reader_sees_nothing_of_labels_tags_or_other_readers(dataset, admin, curator, check):
    address = url("read-report", dataset, check.pk, 0)
    before = client_of(curator).get(address).context["setup"]
    for text in ("Odd spot.", "Odd line."):
        tag(dataset, admin, text, "mass")
    build_labels(dataset)
    reading.save_reading(check.sample.first(), admin, MASS)
    page = client_of(curator).get(address)
    assert page.context["setup"] == before and before["chosen"] == {}
    assert b"<mark" not in page.content and b"/exams/" not in page.content.partition(b"<main")[2]
    assert b"Sensitivity" not in client_of(admin).get(url("label-check", dataset, check.pk)).content
    sample = client_of(admin).get(url("export-sample", dataset, check.pk)).getvalue()
    assert b",1" not in sample and b"Odd spot." in sample


def test_each_report_goes_to_two_people_and_to_no_one_twice(dataset, admin, curator, check):
    first = reading.hold_next(check, admin)
    assert reading.hold_next(check, admin) == first != reading.hold_next(check, curator)
    for user in (admin, curator):
        while sampled := reading.hold_next(check, user):
            reading.save_reading(sampled, user, {})
    assert reading.hold_next(check, member(dataset, "third", "curator")) is None
    assert [len(each.readings) for each in read_reports(check)] == [2, 2]
    assert progress_of(check).is_complete


def test_a_disagreement_is_settled_once_and_a_page_left_open_does_not_undo_that(
    dataset, admin, curator, check
):
    sampled = check.sample.first()
    reading.save_reading(sampled, admin, MASS | {"nodule": "present"})
    reading.save_reading(sampled, curator, {"nodule": "present"})
    assert read_reports(check)[0].reference == {"mass": "disputed", "nodule": "present"}
    address = url("settle-report", dataset, check.pk)
    seen = client_of(admin).get(address).context["seen"]
    form = {"position": 0, "seen": seen, "present": ["nodule"]}
    client_of(curator).post(address, form | {"uncertain": "mass"})
    late = client_of(admin).post(address, form, follow=True)
    assert b"has changed since" in late.content
    assert read_reports(check)[0].reference == {"mass": "uncertain", "nodule": "present"}


def test_a_reading_that_comes_after_closing_is_refused_and_stays_on_the_page(
    dataset, curator, check
):
    reading.save_reading(check.sample.first(), curator, {})
    reading.close_check(check, curator)
    page = client_of(curator).post(url("read-report", dataset, check.pk, 1), {"present": "mass"})
    assert b"is closed" in page.content and page.context["setup"]["chosen"] == MASS
    assert len(read_reports(check)) == 1


def test_a_check_is_closed_only_once_read_and_deleted_only_until_then(curator, check):
    with pytest.raises(Refusal, match="Too few reports"):
        reading.close_check(check, curator)
    reading.save_reading(check.sample.first(), curator, {})
    with pytest.raises(Refusal, match="so it stays"):
        reading.delete_check(check, curator)
