"""An archive that is busy, broken or wrong."""

import itertools
import json
import logging
import time

import pytest
from django.core.management import CommandError

from jobs.dispatch import retry, run_job
from tests.archives import Answer, multipart, stand_in, study_uid
from tests.database.catalog.fetching.steps import fetch, fill, views


def of(exam, asked):
    return study_uid(exam) in asked.path or exam in asked.query.values()


def test_no_more_is_asked_at_once_or_in_a_second_than_is_set(dataset, archive, monkeypatch):
    monkeypatch.setenv("READROOM_DICOMWEB_REQUESTS", "2")
    monkeypatch.setenv("READROOM_DICOMWEB_RATE", "40")
    fill(dataset, archive, 6)
    archive.fault = lambda asked, answer: time.sleep(0.1 * of("A0", asked)) or answer
    started = time.monotonic()
    assert fetch() == (12, {})
    assert (archive.most_at_once, len(archive.asked)) == (2, 12)
    assert all(asked.at - started >= n / 40 for n, asked in enumerate(archive.asked))


@pytest.mark.parametrize("status", [429, 503])
def test_every_thread_waits_as_long_as_a_busy_archive_asks(dataset, archive, monkeypatch, status):
    monkeypatch.setenv("READROOM_DICOMWEB_RATE", "10")
    fill(dataset, archive, 2)
    busy = [Answer(status, headers=(("Retry-After", "1"),))]
    archive.fault = lambda asked, answer: busy.pop() if busy else answer
    assert fetch() == (4, {})
    first, *later = archive.asked
    # The other thread's request may have been on its way.
    assert sum(asked.at - first.at < 1 for asked in later) <= 1


def cut_off(answer):
    return answer._replace(cut=300)


def without_its_end(answer):
    return answer._replace(body=answer.body[:-300])


FAULTS = {
    "broke off": cut_off,
    "answer broke off": without_its_end,
    "error 500": lambda answer: Answer(500, b"Secret^Name"),
    "too busy (503)": lambda answer: Answer(503),
    "denied access (403)": lambda answer: Answer(403),
    "not DICOMweb": lambda answer: Answer(200, b"<html>Secret", (("Content-Type", "text/html"),)),
    "only a part": lambda answer: Answer(410),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_failing_study_costs_no_other_and_comes_next_time(dataset, archive, cause, caplog):
    caplog.set_level(logging.DEBUG)
    fill(dataset, archive, 3)
    archive.fault = lambda asked, answer: (
        FAULTS[cause](answer) if asked.is_retrieval and of("A1", asked) else answer
    )
    images, rejected = fetch()
    assert (images, list(rejected)) == (4, ["A1"])
    assert cause in rejected["A1"] and "Secret" not in rejected["A1"]
    assert not [word for word in ("A1", study_uid("A1")) if word in caplog.text]

    archive.fault, archive.asked = lambda asked, answer: answer, []
    assert fetch() == (2, {})
    assert all(of("A1", asked) for asked in archive.asked)


@pytest.mark.parametrize("fault", [cut_off, without_its_end, FAULTS["error 500"]])
def test_a_passing_fault_is_tried_again(dataset, archive, fault):
    fill(dataset, archive, 1)
    once = [fault]
    archive.fault = lambda asked, a: once.pop()(a) if asked.is_retrieval and once else a
    assert fetch() == (2, {})


@pytest.mark.parametrize("status", [206, 200])
def test_what_a_partial_answer_lacks_is_asked_for_alone(dataset, archive, status):
    fill(dataset, archive, 1)
    lateral = multipart([archive.files[1][1]], status)
    archive.fault = lambda asked, answer: (
        lateral if asked.path.endswith(study_uid("A0")) else answer
    )
    assert (fetch(), views()) == ((2, {}), {"A0": ["frontal", "lateral"]})
    assert archive.retrievals[1:] == [
        "/dicom-web/studies/{0}/series/{0}.1/instances/{0}.1.1".format(study_uid("A0"))
    ]


def test_an_archive_that_will_not_send_files_as_stored_is_asked_to_convert(dataset, archive):
    fill(dataset, archive, 1)
    archive.fault = lambda asked, answer: Answer(406) if "=*" in asked.headers["Accept"] else answer
    assert fetch() == (2, {})


def test_an_archive_that_repeats_its_first_page_is_not_asked_for_ever(dataset, archive):
    fill(dataset, archive, 1)
    more = ("Warning", "299 archive: There are 1 additional results that can be requested")
    archive.fault = lambda asked, answer: archive.answer(
        asked._replace(query={"AccessionNumber": "A0"})
    )._replace(headers=(more,))
    images, rejected = fetch()
    assert (images, len(archive.asked)) == (0, 2)
    assert "next page" in rejected["A0"]


def test_an_answer_past_the_limit_is_dropped(dataset, archive, monkeypatch):
    monkeypatch.setattr("catalog.fetching.transport.MAX_IMAGE_BYTES", 2500)
    fill(dataset, archive, 1)
    assert fetch() == (2, {})  # one by one
    assert len(archive.retrievals) == 3


def test_nothing_that_the_archive_says_leads_to_another_host(dataset, archive, monkeypatch):
    monkeypatch.setenv("READROOM_DICOMWEB_TOKEN", "hush")
    fill(dataset, archive, 4)
    with stand_in() as other:
        monkeypatch.setenv("HTTP_PROXY", other.url)

        def mislead(asked, answer):
            if asked.is_retrieval and of("A0", asked):
                return Answer(307, headers=(("Location", other.url + "/studies"),))
            if asked.is_retrieval and of("A1", asked) and not asked.query:
                return Answer(307, headers=(("Location", asked.path + "?moved=1"),))
            if asked.is_retrieval:
                return answer
            [match] = json.loads(answer.body)
            match["00081190"] = {"vr": "UR", "Value": [other.url]}
            if of("A2", asked):
                match["0020000D"]["Value"] = ["../../system"]
            return answer._replace(body=json.dumps([match]).encode())

        archive.fault = mislead
        images, rejected = fetch()
    assert (images, sorted(rejected), other.asked) == (4, ["A0", "A2"], [])
    assert "another host" in rejected["A0"]
    assert all(asked.path.startswith("/dicom-web/studies") for asked in archive.asked)
    assert {asked.headers["Authorization"] for asked in archive.asked} == {"Bearer hush"}


@pytest.mark.parametrize(
    ("answer", "message"), [(Answer(401), "credentials"), (Answer(404), "before /studies")]
)
def test_an_archive_that_serves_nobody_is_left_alone(dataset, archive, answer, message):
    fill(dataset, archive, 30)
    archive.fault = lambda *_: answer
    with pytest.raises(CommandError, match=message):
        fetch()
    assert len(archive.asked) <= 18


def test_a_fetch_stops_in_an_outage_and_is_resumed_without_loss(dataset, archive, admin):
    fill(dataset, archive, 30)
    served = itertools.count()
    archive.fault = lambda asked, answer: answer if next(served) < 12 else Answer(502)
    with pytest.raises(CommandError, match="10 failures in a row"):
        fetch()
    came = list(views())
    assert 0 < len(came) < 30

    archive.fault, archive.asked = lambda asked, answer: answer, []
    source = dataset.imports.first()
    retry(source.job, admin)
    run_job(source.job_id)
    source.job.refresh_from_db()
    assert (source.job.result["images"], source.job.result["rejected"]) == (60, 0)
    assert not [asked for asked in archive.asked for exam in came if of(exam, asked)]
