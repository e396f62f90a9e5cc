from jobs import dispatch, recovery
from jobs.claims import claim_job
from jobs.models import Job
from jobs.runner import run_claimed
from tests.database.jobs.steps import LONG_AGO, published, state_of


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


def test_any_number_of_clean_restarts_leaves_a_job_all_its_attempts(job_doing):
    job = job_doing()
    for _ in range(5):
        stopped = claim_job(job.pk)
        recovery.restart(Job.objects.all(), "Stopped.")
    run_claimed(stopped)
    assert (state_of(job), job.attempts, published()) == ("queued", 0, 0)
