import pytest

from common.refusal import Refusal
from jobs import dispatch
from tests.database.jobs.steps import published, state_of


def test_a_message_delivered_twice_runs_the_job_once(job_doing):
    job = job_doing(lambda claim: dispatch.run_job(claim.job.pk))
    dispatch.run_job(job.pk)
    dispatch.run_job(job.pk)
    assert (state_of(job), job.result, job.attempts, published()) == ("done", {"answer": 42}, 1, 1)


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
