import os
import signal
import urllib.request
from pathlib import Path

import pytest

from tests.site.browsing import Site, wait_for

pytestmark = pytest.mark.site
HAS_PROC = pytest.mark.skipif(not Path("/proc").is_dir(), reason="needs /proc")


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
