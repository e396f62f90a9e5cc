"""The report's pages, its downloads, and the same through the API."""

import base64
import csv
import io

import pytest
from bs4 import BeautifulSoup
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.database import building
from tests.database.building import client_of, member, run_jobs, url
from tests.database.curation.cohorts.making import make_cohort
from tests.database.validation.reports.validating import (
    eight_exams,
    outside_model,
    two_scanners,
    validate,
)

MARKUP = "<i x=1>$a$"


def answers():
    return SimpleUploadedFile("ct.csv", b"exam_id,mass\na,0\nb,1\nc,0\nstranger,1")


def test_an_admin_uploads_a_reference_and_validates_a_model_on_a_cohort(dataset, admin):
    model, client = eight_exams(dataset), client_of(admin)
    cohort = make_cohort(dataset, ids=list("abcd"))
    address = url("uploaded-references", dataset)
    page = client.post(address, {"name": "CT", "file": answers()}, follow=True)
    assert "These lines name no exam, or several: 5." in page.text
    reference = page.context["form"]["reference"].value()
    new = url("new-validation", dataset)
    assert client.get(f"{new}?cohort={cohort.pk}").context["form"]["cohort"].value() == cohort.pk

    design = {"model": model.pk, "cohort": cohort.pk, "reference": reference}
    report = client.post(new, design).url
    assert "Download the" not in client.get(report).text
    run_jobs()

    said = "3 exams of 2 patients in the cohort “Chosen”, against the uploaded reference “CT”"
    assert said in client.get(report).text
    assert "no answer for 1 of the 4 exams" in client.get(f"{report}whole/").text
    client.post(f"{report}delete/")
    assert "no validation yet" in client.get(url("validations", dataset)).text


def test_the_file_holds_every_table_and_chart_and_needs_nothing_else(dataset, curator):
    model, rows, scores = two_scanners(dataset, name=MARKUP)
    halved = {row["exam_id"]: score / 2 for row, score in zip(rows, scores, strict=True)}
    validation = validate(model, other_model=outside_model(dataset, {"mass": halved}, "Half"))
    response = client_of(curator).get(url("download-validation", dataset, validation.pk))
    assert response["Content-Disposition"].startswith("attachment")
    file = BeautifulSoup(response.getvalue(), "html.parser")

    charts = [base64.b64decode(image["src"].partition(",")[2]) for image in file.select("img")]
    assert len(charts) == 4 and all(b"<svg" in chart for chart in charts)
    assert [link["href"] for link in file.select("[href]")] == ["#finding-mass"]
    assert not file.select("script, i") and MARKUP in file.h1.text
    for words in ("lower sensitivity", "small", "2024-02", "Beside the other model", "Brier"):
        assert words in " ".join(file.main.text.split())


def test_the_api_and_the_table_give_the_figures_of_the_page(dataset, admin):
    model, client = eight_exams(dataset, threshold=0.7), client_of(admin)
    started = client.post(url("api-validations", dataset), {"model": model.pk}, "application/json")
    results = url("api-validation-results", dataset, started.json()["id"])
    assert "has no results" in client.get(results).json()["error"]["message"]
    run_jobs()

    answer = client.get(results).json()
    [mass] = answer["figures"]["findings"]
    assert "7 exams of 6 patients" in answer["summary"][0]
    assert (mass["auc"]["value"], mass["point"]["false_negatives"]) == (10.5 / 12, 1)
    table = client.get(url("api-validation-table", dataset, started.json()["id"])).getvalue()
    [row] = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert (float(row["auc"]), float(row["specificity"])) == pytest.approx((10.5 / 12, 3 / 4))

    made = client.post(url("api-uploaded-references", dataset), {"name": "CT", "file": answers()})
    assert made.json()["unmatched_lines"] == [5]
    design = {"model": model.pk, "reference_kind": "upload"}
    refused = client.post(url("api-validations", dataset), design, "application/json")
    assert "reference_id" in refused.json()["error"]["details"]
    design["reference_id"] = made.json()["reference"]["id"]
    second = client.post(url("api-validations", dataset), design, "application/json").json()
    assert second["reference_name"] == "the uploaded reference “CT”"


def test_a_reader_of_an_open_study_sees_no_validation_even_as_an_admin(dataset, admin):
    validation = validate(eight_exams(dataset))
    both = member(dataset, "both", "admin", "reader")
    routes = ("validation", "download-validation", "validation-table", "api-validation-results")
    building.ingest_for_study(dataset)
    building.open_study(dataset, admin, [both, member(dataset, "other", "reader")])
    client = client_of(both)
    assert {client.get(url(name, dataset, validation.pk)).status_code for name in routes} == {403}
