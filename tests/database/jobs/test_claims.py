import pytest

from jobs import dispatch, recovery
from jobs.claims import claim_job, ready_jobs
from jobs.models import Job
from jobs.registry import KINDS, JobKind
from jobs.runner import run_claimed
from jobs.terminal import run_here
from tests.database.jobs.steps import LONG_AGO, publish, published, state_of
from tests.site.browsing import wait_for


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
