"""A site on SQLite whose disk fills up."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import uuid

import pytest
import requests

from tests.site.browsing import Site

pytestmark = pytest.mark.site
PREPARE = """
from accounts.tokens import issue_token
from catalog.datasets import create_dataset
from tests.database import building
dataset = create_dataset("Ward", None)
user = building.member(dataset, "both", "curator", "reader")
building.ingest_for_study(dataset)
readers = [user, building.member(dataset, "other", "reader")]
study = building.open_study(dataset, building.member(dataset, "lead", "admin"), readers)
print(issue_token(user, "tests"), study.pk, building.sentence(dataset, "No cardiomegaly.").pk)
"""


@pytest.fixture
def small_site(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", home]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    site = Site(home, DATABASE_URL="", REDIS_URL="")
    try:
        yield site
        site.stop()
    finally:
        subprocess.run(["umount", "--lazy", home], check=True)


def test_a_tag_or_grade_is_stored_if_acknowledged_and_else_refused_with_the_cause(small_site):
    site = small_site
    site.start("serve", "--web-only")
    token, study, sentence = site.python(PREPARE).split()

    def send(address, body):
        body = {**body, "key": uuid.uuid4().hex}
        headers = {"Authorization": f"Bearer {token}"}
        url = f"{site.url}/api/v1/datasets/ward/{address}"
        return body["key"], requests.post(url, json=body, headers=headers)

    def tag_and_grade():
        return [
            send("tags/", {"sentences": [int(sentence)], "kind": "negative"}),
            send(f"reading/{study}/grades/", {"position": 0, "answer": "absent"}),
        ]

    sent = tag_and_grade()
    ballast = site.home / "ballast"
    with ballast.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(ballast).free)
    for _ in range(200):
        sent += tag_and_grade()
        if not any(answer.ok for _, answer in sent[-2:]):
            break
    for _, answer in sent[-2:]:
        assert "disk is full" in answer.json()["error"]["message"]
    ballast.unlink()
    sent += tag_and_grade()
    assert all(answer.ok for _, answer in sent[-2:])

    site.process.kill()
    site.process.wait()
    with contextlib.closing(sqlite3.connect(site.home / "readroom.sqlite3")) as database:
        rows = database.execute("SELECT key FROM curation_tag UNION SELECT key FROM review_grade")
        assert {key for (key,) in rows} == {key for key, answer in sent if answer.ok}
