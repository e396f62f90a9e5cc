"""What each release stored opens today, and what it offered is still there."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import requests
from django.core.management import CommandError

from catalog.datasets import create_dataset
from common.refusal import Refusal
from curation.models import LabelSet
from curation.ontology.ontology_files import import_ontology
from tests.database.building import build_labels, command, ingest_reports, labels_of
from tests.released.interface import public_names
from tests.site.browsing import ROOT, wait_for

TOKEN = "opens-a-synthetic-site"
RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))
WARD = "/api/v1/datasets/ward/"


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def answer_of(text, address):
    return text.splitlines() if address.endswith((".csv", "/file/")) else json.loads(text)


def like(now, then):
    """`now` without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: like(now[name], then[name]) for name in now.keys() & then.keys()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(like, now, then))
    return now


def test_every_name_that_it_offered_is_still_there(release):
    missing = set((release / "names.txt").read_text().splitlines()) - set(public_names())
    # That flag has no list of choices any more, since it also takes the name of any cohort.
    assert missing <= {"readroom labels --cohort all", "readroom labels --cohort adult-pa"}


@pytest.mark.parametrize(("choice", "exams"), [("all", 2), ("adult-pa", 0)])
def test_the_first_releases_choices_of_cohort_still_work(db, choice, exams):
    ingest_reports(create_dataset("Ward", None), "Mild cardiomegaly.", "The lungs are clear.")
    command("labels", "--dataset=ward", "--trust=suggestions", f"--cohort={choice}")
    assert len(labels_of(LabelSet.objects.get())) == exams


def test_clients_that_were_generated_from_the_first_release_keep_their_method_names():
    # Later releases have these lines in their own names.txt.
    ids = Path(__file__).with_name("operation-ids-0.1.0.txt").read_text().splitlines()
    assert set(ids) - set(public_names()) == set()


@pytest.mark.parametrize("source", ["home", pytest.param("backup", marks=pytest.mark.site)])
def test_its_site_gives_the_same_answers_and_finishes_its_jobs(release, source, site):
    stored = json.loads((release / "site.json").read_text())
    if source == "home":
        shutil.unpack_archive(release / "home.tar.xz", site.home)
        site.environment["DATABASE_URL"] = ""
    else:
        site.result("restore", release / "backup.zip")
    site.start("serve", "--web-only")

    def call(method, address):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        response = requests.request(method, site.url + address, headers=headers)
        assert response.ok, response.text
        return answer_of(response.content.decode(), address)

    for address, then in stored["answers"].items():
        now = like(call("GET", address), then)
        if "stale_after" in now:
            # A release may read sentences better, and then says so of older label sets.
            now["stale_after"] = [why for why in now["stale_after"] if why != "a changed lexicon"]
        assert now == then, address

    site.stop()
    site.start()
    call("POST", f"{WARD}jobs/{stored['jobs']['cancelled']}/retry/")
    for address in (f"{WARD}jobs/{pk}/" for pk in stored["jobs"].values()):
        wait_for(lambda at=address: call("GET", at)["state"] not in ("queued", "running"), 180)
        assert call("GET", address)["state"] == "done"
    # The 12 test exams have the sentence that was tagged as a mass, and 8 others cardiomegaly.
    # The rule makes another 8 normal, and no one has decided "No cardiomegaly".
    built = call("GET", f"{WARD}jobs/{stored['jobs']['waiting']}/")["result"]
    assert (built["abnormal"], built["normal"]) == (20, 8)

    [now] = site.result("predict", "--run=1", release / "frontal.png")["predictions"].values()
    assert [pytest.approx(now, abs=1e-4)] == list(stored["prediction"]["predictions"].values())
    for pk, then in stored.get("runs_on_features", {}).items():
        [now] = site.result("predict", f"--run={pk}", release / "frontal.png")[
            "predictions"
        ].values()
        # Some processors encode in bfloat16.
        assert [pytest.approx(now, abs=0.02)] == list(then["predictions"].values())


def test_its_downloaded_model_scores_as_it_did(release, tmp_path):
    stored = json.loads((release / "site.json").read_text())
    shutil.unpack_archive(release / "model.zip", tmp_path / "model")
    score = ["-m", "ml", "score", tmp_path / "model", release / "frontal.png"]
    now = json.loads(subprocess.check_output([sys.executable, *score], cwd=ROOT))
    [then] = stored["prediction"]["predictions"].values()
    assert now == pytest.approx(then, abs=1e-4)


def test_its_tag_file_and_ontology_import(release, db):
    dataset = create_dataset("Elsewhere", None, "chestx-ray14")
    assert import_ontology(dataset, (release / "ontology.toml").read_bytes(), None, True) == 40
    ingest_reports(dataset, "Mild cardiomegaly.", "The lungs are clear.")
    command("tags", "import", release / "tags.jsonl", "--dataset=elsewhere")
    assert labels_of(build_labels(dataset)) == {"e0": {"cardiomegaly": 1}, "e1": {}}


def test_a_file_of_a_later_format_is_refused_as_such(release, db, tmp_path):
    dataset, later = create_dataset("Elsewhere", None), tmp_path / "tags.jsonl"
    head, *tags = (release / "tags.jsonl").read_text().splitlines()
    later.write_text("\n".join([json.dumps(json.loads(head) | {"format": 99}), *tags]))
    with pytest.raises(CommandError, match="later Readroom"):
        command("tags", "import", later, "--dataset=elsewhere")
    with pytest.raises(Refusal, match="later Readroom"):
        import_ontology(dataset, b"format = 99\n[[findings]]\nname = 'Mass'", None)
