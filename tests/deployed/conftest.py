import contextlib
import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from catalog.demo.corpus import write_corpus
from tests.archives import pair, stand_in
from tests.deployed.deployment import Api, Deployment
from tests.deployed.job_kinds import ARCHIVED_EXAMS
from tests.deployed.servers import POSTGRES
from tests.site.browsing import ROOT, wait_for


@pytest.fixture(scope="package")
def archive():
    with stand_in() as server:
        for number in range(ARCHIVED_EXAMS):
            server.store(*pair(f"A{number}", f"p{number}"))
        yield server


@pytest.fixture(scope="package")
def deployment(tmp_path_factory, archive):
    if not (POSTGRES and shutil.which("redis-server") and shutil.which("docker-compose")):
        pytest.skip("needs Debian's PostgreSQL, redis-server and docker-compose")
    folder = tmp_path_factory.mktemp("deployed")
    (folder / "home").mkdir()
    # A disk of its own, which a test can fill.
    mount = ["mount", "-t", "tmpfs", "-o", "size=1200m", "tmpfs", folder / "home"]
    has_own_disk = subprocess.run(mount, capture_output=True).returncode == 0
    deployment = Deployment(folder)
    deployment.has_own_disk = has_own_disk
    deployment.site.environment["READROOM_DICOMWEB_URL"] = archive.url
    try:
        for name in ("web", "scheduler", "cpu-worker", "gpu-worker"):
            deployment.start(name)
        wait_for(lambda: deployment.health()["status"] == "ok")
        yield deployment
    finally:
        try:
            deployment.stop()
        finally:
            if has_own_disk:
                subprocess.run(["umount", "--lazy", folder / "home"], check=True)


@pytest.fixture(scope="package")
def ward(deployment):
    """The site after the example of docs/api.md, with two readers who agree on four of six."""
    deployment.site.python("User.objects.create_superuser('lead')")
    lead = Api(deployment, "lead")
    table = write_corpus(deployment.folder / "exams", 150)
    shutil.make_archive(deployment.folder / "exams", "zip", deployment.folder / "exams")
    until_reading, afterwards = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.S
    )
    names = {}
    with pytest.MonkeyPatch.context() as patch, contextlib.chdir(deployment.folder):
        patch.setenv("READROOM_TOKEN", lead.token)
        patch.setenv("READROOM_URL", deployment.url)
        exec(until_reading, names)
        readers = [Api(deployment, name) for name in ("reader-a", "reader-b")]
        for reader, present in zip(readers, (6, 4), strict=True):
            for position in range(6):
                answer = {
                    "position": position,
                    "answer": "present" if position < present else "absent",
                }
                reader("POST", f"ward/reading/{names['study']['id']}/grades/", json=answer)
        exec(afterwards, names)
    return SimpleNamespace(lead=lead, reader=readers[0], table=table, example=names)
