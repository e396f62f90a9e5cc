"""The commands of the manual's walk-throughs, as they stand there, in a shell."""

import csv
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.site.browsing import ROOT

PAGES = ("label-an-archive", "validate-a-model", "run-a-reader-study")


def blocks_of(page):
    return re.findall(r"```sh\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)


def run(script, folder):
    # A new user has no database server.
    variables = {k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "REDIS_URL")}
    variables["DJANGO_SETTINGS_MODULE"] = "readroom.settings"
    command = f'readroom() {{ "{sys.executable}" "{ROOT}/manage.py" "$@"; }}\n{script}'
    done = subprocess.run(
        ["bash", "-ec", command], cwd=folder, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """A folder after the commands that all three start with."""
    [start] = {blocks_of(page)[0] for page in PAGES}
    folder = tmp_path_factory.mktemp("started")
    assert "Added 700 exams, 700 reports and 1," in (said := run(start, folder))
    assert "Rejected: 0." in said
    return folder, "".join(re.findall(r"^export .*\n", start, re.M))


@pytest.fixture
def follow(started, tmp_path):
    """In a copy of the site, so that no walk-through leans on another."""
    folder, exports = started
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return lambda page: run(exports + "".join(blocks_of(page)[1:]), tmp_path)


def test_labelling_an_archive_gives_a_table_a_datasheet_and_a_tag_file(follow, tmp_path):
    follow("label-an-archive")
    with (tmp_path / "labels.csv").open(newline="") as file:
        hearts = [row["cardiomegaly"] == "1" for row in csv.DictReader(file)]
    assert len(hearts) > 600
    assert 0.18 < sum(hearts) / len(hearts) < 0.3  # 24% of the phantoms are drawn with it.
    assert "cardiomegaly" in (tmp_path / "labels.md").read_text()
    assert '"format":' in (tmp_path / "tags.jsonl").read_text()


def test_validating_a_model_finds_the_scanner_on_which_it_fails(follow):
    said = follow("validate-a-model")
    assert "Example vendor (simulated)" in said
    assert "Portable" in said


def test_a_study_is_planned_and_its_ratings_are_analysed(follow, tmp_path):
    said = follow("run-a-reader-study")
    assert "<svg" in (tmp_path / "power.svg").read_text()
    assert "8 readers" in said and "unaided" in said
