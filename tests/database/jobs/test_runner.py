from jobs import dispatch
from tests.database.jobs.steps import state_of


def test_an_unexpected_error_is_logged_without_its_message(job_doing):
    text = "Mr Example has a pneumothorax"
    job = job_doing(lambda claim: {}[text])
    dispatch.run_job(job.pk)
    assert state_of(job) == "failed"
    assert "KeyError" in job.error
    assert text not in job.error + job.log.get().text
