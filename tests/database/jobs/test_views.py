import re
from datetime import timedelta

import pytest

from corpus.embargoes import impose_embargo
from jobs import dispatch
from jobs.claims import Claim, claim_job
from jobs.models import Job
from tests.database.building import client_of, url
from tests.database.jobs.steps import LONG_AGO, state_of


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
