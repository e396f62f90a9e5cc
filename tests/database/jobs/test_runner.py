from datetime import timedelta

from django.utils import timezone

from jobs import dispatch
from jobs.claims import Postponed, ready_jobs
from jobs.models import Job
from jobs.terminal import run_here
from tests.database.jobs.steps import LONG_AGO, state_of


def test_an_unexpected_error_is_logged_without_its_message(job_doing):
    text = "Mr Example has a pneumothorax"
    job = job_doing(lambda claim: {}[text])
    dispatch.run_job(job.pk)
    assert state_of(job) == "failed"
    assert "KeyError" in job.error
    assert text not in job.error + job.log.get().text


def postponed_once(job_doing, wait):
    waits = [Postponed(timezone.now() + wait, "Waiting for the night")]

    def work(claim):
        if waits:
            raise waits.pop()

    return job_doing(work)


def test_a_postponed_job_holds_no_worker_until_its_time(job_doing):
    job = postponed_once(job_doing, timedelta(hours=1))
    dispatch.run_job(job.pk)
    dispatch.run_job(job.pk)
    assert (state_of(job), job.waiting_for) == ("queued", "Waiting for the night")
    assert not ready_jobs().exists()
    Job.objects.update(not_before=LONG_AGO)
    dispatch.run_job(job.pk)
    assert (state_of(job), job.attempts) == ("done", 1)


def test_a_command_waits_for_its_postponed_job(job_doing):
    assert run_here(postponed_once(job_doing, timedelta(seconds=0.2))) == {"answer": 42}
