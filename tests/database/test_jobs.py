import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import AuditEvent
from common.refusal import Refusal
from corpus.embargoes import impose_embargo
from jobs import dispatch, recovery
from jobs.claims import Claim, claim_job, ready_jobs
from jobs.models import Job
from jobs.registry import KINDS, JobKind
from jobs.runner import run_claimed
from jobs.terminal import run_here
from tests.database.building import client_of, url
from tests.site.browsing import wait_for

LONG_AGO = timezone.now() - timedelta(minutes=5)


def published():
    return AuditEvent.objects.filter(action="published").count()


def publish():
    AuditEvent.objects.create(action="published")
    return {"answer": 42}


@pytest.fixture
def job_doing(dataset, monkeypatch):
    def create(work=lambda claim: None, **options):
        monkeypatch.setitem(KINDS, "test", JobKind("Test", lambda claim: work(claim) or publish))
        return dispatch.create_job("test", dataset, None, **options)

    return create


def state_of(job):
    job.refresh_from_db()
    return job.state


def test_a_message_delivered_twice_runs_the_job_once(job_doing):
    job = job_doing(lambda claim: dispatch.run_job(claim.job.pk))
    dispatch.run_job(job.pk)
    dispatch.run_job(job.pk)
    assert (state_of(job), job.result, job.attempts, published()) == ("done", {"answer": 42}, 1, 1)


def test_a_worker_whose_job_was_reclaimed_cannot_publish(job_doing):
    job = job_doing()
    frozen = claim_job(job.pk)
    Job.objects.update(heartbeat_at=LONG_AGO)
    recovery.sweep()
    second = claim_job(job.pk)
    run_claimed(frozen)
    assert (state_of(job), published()) == ("running", 0)
    run_claimed(second)
    assert (state_of(job), published()) == ("done", 1)


def test_the_sweeper_leaves_a_live_job_and_gives_up_on_one_that_keeps_dying(job_doing):
    job = job_doing()
    for _ in range(3):
        assert claim_job(job.pk)
        recovery.sweep()
        assert state_of(job) == "running"
        Job.objects.update(heartbeat_at=LONG_AGO)
        recovery.sweep()
    assert state_of(job) == "failed"
    assert "stopped 3 times" in job.error


def test_a_job_outlives_a_broker_that_is_down_and_is_sent_again(
    job_doing, monkeypatch, django_capture_on_commit_callbacks
):
    sent = []

    def send(arguments, queue):
        sent.append(arguments)
        raise ConnectionError

    monkeypatch.setattr(dispatch.run_job, "apply_async", send)
    with django_capture_on_commit_callbacks(execute=True):
        job = dispatch.send(job_doing())
        recovery.sweep()
        Job.objects.update(sent_at=LONG_AGO)
        recovery.sweep()
    assert sent == [[job.pk], [job.pk]]


def test_a_cancelled_job_publishes_nothing_until_it_is_retried(job_doing, admin):
    cancels = [admin]
    job = job_doing(lambda claim: cancels and dispatch.cancel(claim.job, cancels.pop()))
    dispatch.run_job(job.pk)
    assert (state_of(job), published()) == ("cancelled", 0)
    dispatch.retry(job, admin)
    dispatch.run_job(job.pk)
    assert (state_of(job), published()) == ("done", 1)
    with pytest.raises(Refusal):
        dispatch.retry(job, admin)


def test_a_job_waits_for_the_one_before_it(job_doing):
    first = job_doing()
    second = job_doing(after=first)
    assert claim_job(second.pk) is None
    assert "No worker is serving the cpu queue" in first.waiting_for
    dispatch.run_job(first.pk)
    assert claim_job(second.pk)


def test_a_job_that_runs_alone_waits_for_running_ones_and_holds_up_new_ones(
    job_doing, dataset, monkeypatch
):
    monkeypatch.setitem(KINDS, "alone", JobKind("Alone", lambda claim: publish, runs_alone=True))
    running, earlier = claim_job(job_doing().pk), job_doing()
    first, second = (dispatch.create_job("alone", dataset, None) for _ in range(2))
    assert not ready_jobs().exists()
    run_claimed(running)
    assert list(ready_jobs()) == [first]
    claim = claim_job(first.pk)
    assert (claim_job(earlier.pk), claim_job(second.pk)) == (None, None)
    run_claimed(claim)
    assert list(ready_jobs()) == [second]
    # A command has no worker to wait for, so it runs what holds it up.
    assert run_here(earlier) == {"answer": 42}
    assert state_of(second) == "done"


def test_any_number_of_clean_restarts_leaves_a_job_all_its_attempts(job_doing):
    job = job_doing()
    for _ in range(5):
        stopped = claim_job(job.pk)
        recovery.restart(Job.objects.all(), "Stopped.")
    run_claimed(stopped)
    assert (state_of(job), job.attempts, published()) == ("queued", 0, 0)


def test_no_page_or_answer_calls_a_job_running_once_its_heartbeat_has_stopped(
    job_doing, dataset, admin
):
    job, client = job_doing(), client_of(admin)
    claim_job(job.pk).progress("Counting sheep", 0.5)
    pages = [url("jobs", dataset), url("job", dataset, job.pk), url("job-status", dataset, job.pk)]
    assert all(b"Counting sheep" in client.get(page).content for page in pages)
    Job.objects.update(heartbeat_at=LONG_AGO)
    for page in pages:
        text = client.get(page).content.decode()
        assert "stopped answering" in text
        assert "running" not in text and "<progress" not in text
    assert client.get(url("api-job", dataset, job.pk)).json()["state"] == "queued"
    assert client.get(url("api-jobs", dataset), {"state": "running"}).json()["results"] == []


@pytest.mark.parametrize(("route", "state"), [("cancel-job", "cancelled"), ("retry-job", "queued")])
def test_cancelling_or_retrying_twice_ends_on_the_jobs_page(
    job_doing, dataset, admin, route, state
):
    job, client = job_doing(), client_of(admin)
    if route == "retry-job":
        dispatch.cancel(job, admin)
    for _ in range(2):
        response = client.post(url(route, dataset, job.pk))
        assert (response.url, state_of(job)) == (url("job", dataset, job.pk), state)


def test_a_blinded_admin_sees_only_a_jobs_title_and_state(job_doing, dataset, admin):
    running, failed, client = job_doing(), job_doing(), client_of(admin)
    impose_embargo("a study", admin, dataset, "test")

    def everything_shown(number):
        claim = claim_job(running.pk) or Claim(running, Job.objects.get(pk=running.pk).claim, None)
        claim.progress(f"Epoch {number}", number / 10)
        claim.log(f"{number} exams")
        Job.objects.filter(pk=failed.pk).update(
            state="failed",
            error=f"Only {number} positives",
            attempts=number,
            started_at=LONG_AGO,
            finished_at=LONG_AGO + timedelta(minutes=number),
        )
        addresses = [url("jobs", dataset), url("api-jobs", dataset)]
        for route in ("job", "job-status", "api-job"):
            addresses += [url(route, dataset, job.pk) for job in (running, failed)]
        pages = [client.get(address).content.decode() for address in addresses]
        return [
            re.sub(r'name="(csrfmiddlewaretoken|form_key)"\s+value="[^"]+"', "", page)
            for page in pages
        ]

    assert everything_shown(1) == everything_shown(2)


def test_an_unexpected_error_is_logged_without_its_message(job_doing):
    text = "Mr Example has a pneumothorax"
    job = job_doing(lambda claim: {}[text])
    dispatch.run_job(job.pk)
    assert state_of(job) == "failed"
    assert "KeyError" in job.error
    assert text not in job.error + job.log.get().text


@pytest.mark.django_db(transaction=True)
def test_heartbeats_keep_a_job_that_reports_no_progress_from_the_sweeper(job_doing, monkeypatch):
    def work_silently(claim):
        Job.objects.update(heartbeat_at=LONG_AGO)
        wait_for(Job.objects.filter(heartbeat_at__gt=LONG_AGO).exists, 10)
        recovery.sweep()

    monkeypatch.setattr("jobs.claims.HEARTBEAT_SECONDS", 0.05)
    job = job_doing(work_silently)
    dispatch.run_job(job.pk)
    assert state_of(job) == "done"
