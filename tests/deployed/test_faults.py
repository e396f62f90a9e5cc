"""Each fault against each kind of job, at its worst moment: all done, and not yet committed."""

import contextlib
import functools
import os
import shutil
import signal
import time

import pytest
from celery import Celery

from catalog.demo import simulation
from jobs.registry import KINDS
from tests.deployed.deployment import SILENCE_SECONDS
from tests.deployed.job_kinds import SCENARIOS, finish
from tests.site.browsing import wait_for

pytestmark = pytest.mark.deployed
GATE = """
CREATE OR REPLACE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN PERFORM pg_advisory_xact_lock_shared(hashtext(NEW.kind || NEW.state)); RETURN NEW; END $$;
CREATE OR REPLACE TRIGGER gate BEFORE UPDATE OF state ON jobs_job FOR EACH ROW EXECUTE FUNCTION gate()
"""
WAITING = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
ACTIVE = "SELECT 1 FROM jobs_job WHERE state IN ('queued', 'running')"


class Trial:
    """One job, held at a change of its state while something goes wrong."""

    def __init__(self, deployment, ward, kind):
        self.deployment, self.ward, self.kind = deployment, ward, kind
        self.scenario = SCENARIOS[kind](ward, deployment)
        next(self.scenario)
        wait_for(lambda: not deployment.sql(ACTIVE), 180)

    @contextlib.contextmanager
    def held(self, before="done", once_made=lambda: None):
        with self.deployment.connect() as holder:
            holder.cursor().execute("SELECT pg_advisory_lock(hashtext(%s))", [self.kind + before])
            self.dataset = next(self.scenario)
            once_made()
            wait_for(lambda: self.deployment.sql(WAITING), 180)
            [(self.job,)] = self.deployment.sql(
                "SELECT max(id) FROM jobs_job WHERE kind = %s", self.kind
            )
            yield

    def ended(self):
        return finish(self.ward.lead, self.dataset, {"id": self.job})

    def outcome(self):
        job = self.ended()
        assert job["state"] == "done", job["error"]
        return self.scenario.send(job)

    def attempts(self):
        return self.deployment.sql("SELECT attempts FROM jobs_job WHERE id = %s", self.job)[0][0]

    def tag_and_grade(self):
        """The tag changes no label."""
        ward = self.ward
        tag = {"sentences": [ward.example["sentence"]["id"]], "kind": "negative"}
        ward.keys.append(ward.lead("POST", "ward/tags/", json=tag)["key"])
        grade = {"position": 0, "answer": "absent"}
        ward.keys.append(
            ward.reader("POST", f"ward/reading/{ward.open_study}/grades/", json=grade)["key"]
        )


def kill_the_worker(trial):
    with trial.held():
        trial.deployment.signal("worker_process", signal.SIGKILL)
        trial.tag_and_grade()


def kill_the_idle_slots(trial):
    processes = trial.deployment.site.processes()
    for pid in (pid for pid, command in processes.items() if "worker_process" in command):
        if os.getpgid(pid) != pid:  # Their parents lead the process groups.
            os.kill(pid, signal.SIGKILL)
    with trial.held():
        pass
    assert trial.ended() and trial.attempts() == 1


def kill_the_web_server(trial):
    with trial.held():
        trial.tag_and_grade()
        trial.deployment.running["web"].kill()
    trial.deployment.running["web"].wait()
    trial.deployment.start("web")


def restart_redis_empty(trial):
    trial.deployment.redis.crash()

    def while_it_is_down():
        trial.tag_and_grade()
        assert trial.deployment.health()["broker"] is False
        trial.deployment.redis.start()

    # The job is made without a broker, so only the sweeper can bring it to a worker.
    with trial.held(once_made=while_it_is_down):
        trial.deployment.redis.crash()
        trial.deployment.redis.start()


def restart_postgresql(trial):
    with trial.held():
        trial.tag_and_grade()
        trial.deployment.postgres.crash()
        assert trial.deployment.health()["status"] == "down"
        trial.deployment.postgres.start()


def deliver_twice(trial):
    with trial.held(), Celery(broker=trial.deployment.redis.url, set_as_current=False) as sender:
        sender.send_task("readroom.run_job", [trial.job], queue=KINDS[trial.kind].queue)
        time.sleep(1)
    assert trial.ended() and trial.attempts() == 1


def outlive_the_visibility_timeout(trial):
    with trial.held():
        time.sleep(SILENCE_SECONDS + 3)
    assert trial.ended() and trial.attempts() == 1


def freeze_the_worker(trial):
    deployment = trial.deployment
    with trial.held():
        frozen = deployment.signal("worker_process", signal.SIGSTOP)
    try:
        wait_for(
            lambda: deployment.sql(
                "SELECT 1 FROM jobs_job WHERE id = %s AND state = 'queued'", trial.job
            )
        )
        trial.tag_and_grade()
    finally:
        for pid in frozen:
            # About when the job is queued again, the supervisor replaces a silent worker.
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


def kill_the_training_child(trial):
    with trial.held(before="running"):
        pass
    wait_for(
        lambda: trial.deployment.sql(
            "SELECT 1 FROM training_run WHERE job_id = %s AND history != '[]'", trial.job
        )
    )
    trial.deployment.signal("-m ml", signal.SIGKILL)
    assert "killed" in trial.ended()["error"]
    trial.ward.lead("POST", f"ward/jobs/{trial.job}/retry/")


def fill_the_disk(trial):
    if not trial.deployment.has_own_disk:
        pytest.skip("needs the right to mount a tmpfs")
    ballast = trial.deployment.site.home / "ballast"
    with trial.held(before="running"), ballast.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(ballast).free)
    job = trial.ended()
    trial.tag_and_grade()
    ballast.unlink()
    # Some kinds write no file.
    if job["state"] == "failed" or trial.kind in ("import", "build-labels", "train"):
        assert job["error"].startswith("The disk is full")
        trial.ward.lead("POST", f"{trial.dataset}/jobs/{trial.job}/retry/")


IN_CI = {
    kill_the_worker: "import",
    kill_the_idle_slots: "build-labels",
    kill_the_web_server: "build-labels",
    restart_redis_empty: "build-labels",
    restart_postgresql: "import",
    deliver_twice: "build-labels",
    outlive_the_visibility_timeout: "build-labels",
    freeze_the_worker: "build-labels",
    fill_the_disk: "build-labels",
}
CASES = [
    pytest.param(fault, kind, marks=[] if kind == usual else pytest.mark.full)
    for fault, usual in IN_CI.items()
    for kind in SCENARIOS
]


@pytest.fixture(scope="module")
def unbroken(deployment, ward):
    """What each kind of job leaves when nothing goes wrong."""
    deployment.sql(GATE)
    shutil.copy(deployment.folder / "exams.zip", deployment.site.home / "import")
    study = ward.lead(
        "POST", "ward/studies/", json={"title": "Open", "findings": ["mass"], "randoms": 2}
    )
    finish(ward.lead, "ward", study["job"])
    for name in ("reader-a", "reader-b"):
        ward.lead("POST", f"ward/studies/{study['id']}/readers/", json={"username": name})
    ward.lead("POST", f"ward/studies/{study['id']}/open/")
    ward.open_study, ward.keys = study["id"], []

    @functools.cache
    def outcome(kind):
        trial = Trial(deployment, ward, kind)
        with trial.held():
            pass
        return trial.outcome()

    return outcome


def test_every_kind_of_job_but_the_demos_has_a_scenario():
    # These need a model. tests/database/curation/suggestions interrupts and resumes them.
    with_a_model = {"train-classifier", "ask-language-model"}
    assert SCENARIOS.keys() == KINDS.keys() - {simulation.DRAFT, simulation.READ} - with_a_model


@pytest.mark.parametrize(("fault", "kind"), [*CASES, (kill_the_training_child, "train")])
def test_a_job_ends_once_as_if_nothing_had_happened(deployment, ward, unbroken, fault, kind):
    expected, trial = unbroken(kind), Trial(deployment, ward, kind)
    fault(trial)
    assert trial.outcome() == expected

    stored = deployment.sql(
        "SELECT key::text FROM curation_tag UNION SELECT key::text FROM review_grade"
    )
    assert set(ward.keys) <= {key for (key,) in stored}
    wait_for(lambda: not deployment.sql(ACTIVE), 180)
    # Four services, and a worker for each queue with its three slots: no orphan.
    wait_for(lambda: len(deployment.site.processes()) == 4 + 2 + 3, 30)
