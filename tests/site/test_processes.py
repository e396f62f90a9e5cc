import contextlib
import os
import signal
import sqlite3
import urllib.request
from pathlib import Path

import pytest
import requests

from tests.site.browsing import Site, wait_for

pytestmark = pytest.mark.site
HAS_PROC = pytest.mark.skipif(not Path("/proc").is_dir(), reason="needs /proc")
SEND_A_REFRESH = """
from catalog.datasets import create_dataset
from jobs.dispatch import send_once
send_once("refresh-queue", create_dataset("Ward", None), None)
"""
SEND_AN_ENDLESS_JOB = """
from accounts.models import Dataset
from jobs.dispatch import create_job, send
send(create_job("endless", Dataset.objects.create(name="Ward", slug="ward"), None))
"""


def workers(site):
    return [pid for pid, command in site.processes().items() if "worker_process" in command]


@HAS_PROC
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_serve_keeps_its_workers_alive_and_leaves_none_behind(site, stop):
    site.start()
    assert site.url.startswith("http://127.0.0.1:")
    assert (site.home / "secret.key").stat().st_mode & 0o077 == 0
    with urllib.request.urlopen(site.url) as page:
        assert "/sign-in/" in page.url
    # One for each of two queues, and their three slots.
    wait_for(lambda: len(workers(site)) == 5)
    first = set(workers(site))
    for pid in first:
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: len(set(workers(site)) - first) == 5)

    site.process.send_signal(stop)
    assert site.process.wait(30) == (0 if stop == signal.SIGINT else -stop)
    wait_for(lambda: not site.processes(), 15)


def health(site):
    return requests.get(f"{site.url}/health/").json()


def jobs(site):
    """Each one's state and attempts, from the site's SQLite file."""
    with contextlib.closing(
        sqlite3.connect(site.home / "readroom.sqlite3", timeout=60)
    ) as database:
        return database.execute("SELECT state, attempts FROM jobs_job ORDER BY id").fetchall()


def slots(site):
    """The processes that run jobs. Their parents each lead a process group."""
    return [pid for pid in workers(site) if os.getpgid(pid) != pid]


@pytest.fixture
def lone_site(tmp_path):
    """On SQLite and its broker, whatever the other tests run on."""
    site = Site(tmp_path / "home", DATABASE_URL="", REDIS_URL="", READROOM_SILENCE_SECONDS="6")
    site.environment["DJANGO_SETTINGS_MODULE"] = "tests.site.endless.settings"
    yield site
    site.stop()


@HAS_PROC
def test_health_is_ok_only_while_slots_take_work_and_killed_ones_are_replaced(lone_site):
    site = lone_site
    site.start()
    wait_for(lambda: health(site)["status"] == "ok" and len(slots(site)) == 3)
    frozen = slots(site)
    # Under this lock no slot is in the middle of a write, which would hold up the whole site.
    with contextlib.closing(
        sqlite3.connect(site.home / "readroom.sqlite3", timeout=60)
    ) as database:
        database.execute("BEGIN IMMEDIATE")
        for pid in frozen:
            os.kill(pid, signal.SIGSTOP)
    try:
        wait_for(lambda: health(site)["workers"] == {"cpu": 0, "gpu": 0})
        assert health(site)["status"] == "degraded"
    finally:
        for pid in frozen:
            os.kill(pid, signal.SIGKILL)
    site.python(SEND_A_REFRESH)
    wait_for(lambda: jobs(site) == [("done", 1)])
    wait_for(lambda: health(site)["status"] == "ok")


@HAS_PROC
def test_a_clean_stop_hands_a_job_back_and_costs_it_no_attempt(lone_site):
    site = lone_site
    site.start()
    site.python(SEND_AN_ENDLESS_JOB)
    wait_for(lambda: jobs(site) == [("running", 1)])
    site.stop()
    assert jobs(site) == [("queued", 0)]

    site.start()
    wait_for(lambda: jobs(site) == [("running", 1)])
    # A service manager signals every process of a site, in no set order.
    for pid in [*slots(site), site.process.pid]:
        os.kill(pid, signal.SIGTERM)
    assert site.process.wait(30) == 0
    assert jobs(site) == [("queued", 0)]


def test_the_web_process_loads_neither_torch_nor_spacy(site):
    code = "import sys, readroom.urls; print(sorted({'torch', 'spacy', 'sklearn', 'scipy.stats'} & set(sys.modules)))"
    assert site.python(code) == "[]"


def test_unusable_input_gives_a_message_and_no_traceback(site, tmp_path):
    (tmp_path / "empty.csv").write_text("")
    for arguments in (
        ["agreement", tmp_path / "empty.csv"],
        ["train", "--dataset=none", "--preset=quick"],
    ):
        done = site.run(*arguments, "--json")
        assert (done.returncode, done.stdout) == (1, "")
        assert done.stderr.startswith("CommandError: ")


def test_a_site_behind_tls_passes_djangos_deployment_checks(tmp_path):
    done = Site(tmp_path / "home", READROOM_URL="https://readroom.example").run(
        "check", "--deploy", "--fail-level=WARNING"
    )
    assert (done.returncode, done.stdout.strip()) == (
        0,
        "System check identified no issues (0 silenced).",
    )
