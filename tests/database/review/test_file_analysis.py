import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from corpus.embargoes import impose_embargo
from jobs.models import Job
from tests.database.building import (
    client_of,
    command,
    run_jobs,
    url,
)
from tests.database.review.steps import csv_rows, text_of

RATINGS = "reader,treatment,case,truth,rating\n" + "".join(
    f"{reader},{treatment},marker-{case},{case % 2},{(case * (reader + treatment)) % 5}\n"
    for reader in (1, 2, 3)
    for treatment in (1, 2, 3)
    for case in range(reader, 12)
)


def upload(client, dataset, text, analysis):
    file = SimpleUploadedFile("ratings.csv", text.encode())
    return client.post(url("agreement", dataset), {"file": file, "analysis": analysis})


@pytest.mark.parametrize(
    ("analysis", "words"),
    [("delong", "so the jackknife was used"), ("agreement", "no column named")],
)
def test_an_uploaded_file_gives_its_results_or_its_fault_and_is_not_kept(
    dataset, admin, analysis, words, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr("jobs.dispatch._wake_worker", lambda job: None)
    client = client_of(admin)
    with django_capture_on_commit_callbacks(execute=True):
        page = upload(client, dataset, RATINGS, analysis).url
        run_jobs(may_fail=True)
    assert words in text_of(client.get(page))
    assert len(csv_rows(client.get(f"{page}mrmc.csv"))) == (3 if analysis == "delong" else 0)
    assert not (
        settings.READROOM_HOME / Job.objects.get(kind="analyse-file").params["path"]
    ).exists()


def test_uploaded_files_are_withheld_from_a_blinded_reader(dataset, admin):
    client = client_of(admin)
    page = upload(client, dataset, RATINGS, "delong").url
    run_jobs()
    impose_embargo("study:1", admin, dataset, "validation")
    assert {client.get(page + part).status_code for part in ("", "mrmc.csv", "forest.svg")} == {403}
    assert "ratings.csv" not in text_of(client.get(url("agreement", dataset)))
    assert upload(client, dataset, RATINGS, "delong").status_code == 403


@pytest.mark.parametrize(
    ("name", "arguments", "fields", "key", "words"),
    [
        (
            "cad-and-radiologists",
            ["mrmc", "--model=cad", "--margin=0.1"],
            {"analysis": "standalone", "model": "cad", "margin": 0.1},
            "standalone",
            "The AUC of “cad” was non-inferior to that of the readers, at a margin of 0.1. "
            "It was 0.817 against 0.849",
        ),
        (
            "vandyke-ratings",
            ["mrmc", "--endpoint=sensitivity", "--threshold=3"],
            {"analysis": "jackknife", "endpoint": "sensitivity", "threshold": 3},
            "mrmc",
            "The sensitivity under “1” was",
        ),
    ],
)
def test_the_command_the_page_and_the_api_give_the_same(
    dataset, admin, real_data, name, arguments, fields, key, words
):
    client = client_of(admin)
    path = real_data / f"readers/{name}.csv"

    def send(route):
        file = SimpleUploadedFile(path.name, path.read_bytes())
        return client.post(url(route, dataset), {"file": file, "covariance": "jackknife", **fields})

    page, job = send("agreement").url, send("api-grade-files").json()["id"]
    run_jobs()
    result = client.get(url("api-job", dataset, job)).json()["result"]
    printed = command(*arguments, path, "--covariance=jackknife")
    assert result[key] | result["conclusion"] == printed
    assert words in text_of(client.get(page))
    assert client.get(f"{page}comparison.svg").status_code == 200
    rows = csv_rows(client.get(f"{page}mrmc.csv"))
    assert [float(row["estimate"]) for row in rows] == [e["value"] for e in printed["estimates"]]


def test_a_standalone_analysis_without_a_model_is_refused_in_its_form(dataset, admin):
    assert "Name the reader that is the model" in text_of(
        upload(client_of(admin), dataset, RATINGS, "standalone")
    )
