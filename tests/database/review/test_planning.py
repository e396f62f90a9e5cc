import statistics
from urllib.parse import parse_qs

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from corpus.embargoes import impose_embargo
from tests.database.building import client_of, command, run_jobs, url
from tests.database.review.simulating import simulated_study
from tests.database.review.steps import text_of

AIMS = {"readers": 10, "effect": 0.043800322}


def upload(dataset, client, path, **fields):
    file = SimpleUploadedFile(path.name, path.read_bytes())
    job = client.post(url("api-grade-files", dataset), {"file": file, **fields}).json()["id"]
    run_jobs()
    return client.get(url("api-job", dataset, job)).json()["result"]


def test_a_pilot_gives_rjafrocs_size_on_the_page_in_the_api_and_by_the_command(
    dataset, admin, real_data
):
    client = client_of(admin)
    path = real_data / "readers/vandyke-ratings.csv"
    printed = command(
        "plan", path, "--readers=10", "--effect=0.043800322", "--covariance=jackknife"
    )
    assert printed["cases"] == 163
    planned = upload(dataset, client, path, analysis="plan", covariance="jackknife", **AIMS)
    assert planned["plan"] == printed

    [pilot] = client.get(url("api-pilots", dataset)).json()["pilots"]
    asked = {"pilot": pilot["key"], **AIMS}
    assert client.get(url("api-power-plan", dataset), asked).json()["plan"] == printed
    page = client.get(url("plan", dataset), asked)
    assert "10 readers need 163 cases, 65 of them positive" in text_of(page)
    design = parse_qs(page.context["design"])
    assert (design["positives"], design["randoms"]) == (["65"], ["98"])
    assert "The pilot was vandyke-ratings.csv" in design["sizing"][0]
    assert b"<svg" in client.get(url("plan-power", dataset), asked).content
    assert client.get(url("api-power-plan", dataset), asked | {"expected": 0.8}).status_code == 409

    impose_embargo("study:1", admin, dataset, "test")
    assert client.get(url("api-pilots", dataset)).json() == {"pilots": []}
    assert "not available" in text_of(client.get(url("plan", dataset), asked))


def test_assumptions_give_the_same_plan_everywhere(dataset, admin):
    client = client_of(admin)
    asked = {"readers": 8, "effect": 0.1, "endpoint": "sensitivity", "expected": 0.7, "groups": 2}
    printed = command("plan", *(f"--{name}={value}" for name, value in asked.items()))
    assert client.get(url("api-power-plan", dataset), asked).json()["plan"] == printed
    page = text_of(client.get(url("plan", dataset), asked))
    assert f"8 readers in 2 groups need {printed['cases']} cases" in page
    with pytest.raises(CommandError, match="either a pilot's file, or --expected"):
        command("plan", "--readers=8", "--effect=0.1")


@pytest.mark.parametrize(
    ("route", "asked", "words"),
    [
        ("plan", {"power": 80}, "such as 0.8"),
        ("plan", {"readers": "ten"}, "Enter a whole number"),
        ("plan", {"own_correlation": 0.95}, "add up to less than 1"),
        ("plan-agreement", {"cases": 10}, "Fewer give no verdict"),
    ],
)
def test_numbers_that_make_no_sense_are_answered_in_the_form(dataset, admin, route, asked, words):
    assert words in text_of(client_of(admin).get(url(route, dataset), asked))


def test_chexperts_interval_is_halved_by_four_times_its_cases(dataset, admin, real_data):
    client = client_of(admin)
    path = real_data / "readers/chexpert-grades.csv"
    first = upload(dataset, client, path, model="drnet", report="report")["agreement"][0]
    pilot = client.get(url("api-pilots", dataset)).json()["pilots"][0]
    asked = {"pilot": pilot["key"], "cases": 2000}
    plan = client.get(url("api-width-plan", dataset), asked).json()["plan"]
    assert plan["width"] == pytest.approx((first["ci_high"] - first["ci_low"]) / 2)
    assert f"±{plan['width'] / 2:.3f}" in text_of(client.get(url("plan-agreement", dataset), asked))
    assert b"<svg" in client.get(url("plan-width", dataset), asked).content


def test_a_closed_split_plot_study_is_a_pilot_with_its_own_reading_time(dataset, admin):
    simulated = simulated_study(dataset, admin, cases=52, design="crossover", groups=2)
    client = client_of(admin)
    pilots = client.get(url("api-pilots", dataset)).json()["pilots"]
    seconds = statistics.mean(simulated.seconds.values())
    for kind, route, asked, readings in (
        ("width", "api-width-plan", {"cases": 100}, 2),
        ("power", "api-power-plan", {"readers": 10, "effect": 0.1}, 20),
    ):
        key = next(pilot["key"] for pilot in pilots if pilot["plans"] == kind)
        plan = client.get(url(route, dataset), {"pilot": key, **asked}).json()["plan"]
        assert plan["hours"] == pytest.approx(plan["cases"] * readings * seconds / 3600)
