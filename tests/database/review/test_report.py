import csv
import hashlib
import io
import zipfile

import numpy as np
import pytest
from bs4 import BeautifulSoup
from sklearn.metrics import roc_auc_score

from corpus.embargoes import impose_embargo
from review import studies
from review.models import Grade, Study
from review.report.checklist import checklist
from review.report.facts import facts_of
from review.report.flow import flow_steps
from review.report.methods import methods
from tests.database.building import client_of, command, open_study
from tests.database.curation.cohorts.making import make_cohort
from tests.database.review.simulating import closed, read_everything, simulated_draft
from tests.database.review.steps import address, close, text_of


def rows_in(archive, name):
    return list(csv.DictReader(archive.read(name).decode().splitlines()))


def test_the_report_tells_what_was_done_and_its_data_give_its_results(dataset, admin, tmp_path):
    simulated = simulated_draft(
        dataset, admin, design="crossover", panel_rule="majority", title="Hearts <b>"
    )
    studies.open_study(simulated.study, admin)
    read_everything(simulated)
    of_readers = Grade.objects.filter(assignment__role="reader")
    of_readers.filter(aided=True).first().delete()
    unclear = of_readers.filter(aided=False).values_list("pk", flat=True)[:2]
    Grade.objects.filter(pk__in=list(unclear)).update(answer="cannot assess", rating=None)
    study, client = closed(simulated, admin).study, client_of(admin)
    archive = zipfile.ZipFile(io.BytesIO(client.get(address("api-study-report", study)).content))

    page = BeautifulSoup(archive.read("report.html"), "html.parser")
    text = " ".join(page.text.split())
    for said in (
        "Hearts <b>",
        "There were 4 readers (thoracic radiologist: 4; median experience 6.5 years, range 2 to 11)",
        "2 began with the model and 2 without",
        "enforced was 0 days. In fact, a median of 30 days passed",
        "A panel of 3, none of them a reader, read the cases independently, without the original",
        "24 were unanimous",
        "corrected their p values for 6 tests",
        "Covariances were estimated by the jackknife.",
        "The model gave no score for it in 1 case.",
        "the output was the model's score, and whether that reached its threshold.",
    ):
        assert said in text
    assert len(page.select("img[src^='data:image/svg']")) == 5
    assert flow_steps(facts_of(study, admin))[-2:] == [
        (
            "Readers: 4\nAided sitting first: 2; unaided sitting first: 2\n"
            "Unaided answers: 94 of 96\nAided answers: 95 of 96",
            "“Cannot assess”, unaided: 2\nNot given, aided: 1",
        ),
        ("By the reference standard\ncardiomegaly: 12 present, 12 absent", ""),
    ]
    status = {row["item"]: row["status"] for row in rows_in(archive, "tables/stard-ai.csv")}
    assert {int(item.rstrip("abcd")) for item in status} == set(range(1, 41))
    assert [status[item] for item in ("17b", "22", "25")] == [
        "covered",
        "left to the authors",
        "in part",
    ]
    assert hashlib.sha256(archive.read("protocol.json")).hexdigest() == study.fingerprint
    for name in set(archive.namelist()) - {"protocol.json"}:
        assert b"doctor" not in archive.read(name)
        assert b"exam-" not in archive.read(name)

    primary, *others = rows_in(archive, "tables/results-endpoints.csv")
    aided = [row for row in rows_in(archive, "data/ratings.csv") if row["treatment"] == "aided"]
    aucs = [
        roc_auc_score(
            *np.array(
                [[r["truth"], r["rating"]] for r in aided if r["reader"] == f"Reader {n}"], int
            ).T
        )
        for n in range(1, 5)
    ]
    assert float(primary["first"]) == pytest.approx(np.mean(aucs))
    [of_model] = [r for r in others if (r["endpoint"], r["comparison"]) == ("auc", "model")]
    for route, query, row in (
        ("study-imrmc", {}, primary),
        ("api-mrmcaov", {"comparison": "model"}, of_model),
    ):
        response = client.get(address(route, study, 0), query)
        name = response["Content-Disposition"].split('"')[1].removeprefix(f"study-{study.pk}-")
        assert response.getvalue() == archive.read(f"data/{name}")
        again = command("mrmc", archive.extract(f"data/{name}", tmp_path))
        for key in ("difference", "se", "p"):
            assert again[key] == pytest.approx(float(row[key]))

    shown = text_of(client.get(address("study-results", study)))
    assert "The primary result The readers' AUC for cardiomegaly with the model was" in shown
    assert "Reader 1 is doctor0" in shown
    impose_embargo("study:0", admin, dataset, "test")
    for withheld in (address("study-report", study), address("study-mrmcaov", study, 0)):
        assert client.get(withheld).status_code == 403


def test_a_study_of_0_1_0_without_a_reference_claims_neither_it_nor_a_protocol(
    dataset, admin, readers
):
    study, client = open_study(dataset, admin, readers), client_of(admin)
    assert "has results once it is closed" in text_of(client.get(address("study-report", study)))
    Study.objects.update(protocol={}, fingerprint="", primary_endpoint="", primary_finding=None)
    close(study)
    facts = facts_of(study, admin)
    text = " ".join(methods(facts).values())
    for said in (
        "not frozen",
        "No primary endpoint",
        "There was no reference standard",
        "3 of the readers had not signed off",
    ):
        assert said in text
    assert "Obuchowski" not in text
    assert not any(item.where for item in checklist(facts) if item.number in ("16a", "31", "37"))
    archive = zipfile.ZipFile(io.BytesIO(client.get(address("study-report", study)).content))
    assert "protocol.json" not in archive.namelist()
    assert "Add a reference" in text_of(client.get(address("study-imrmc", study, 0)))


def test_the_flow_begins_with_a_cohorts_criteria_unless_they_count_withheld_exams(
    dataset, admin, readers
):
    cohort = make_cohort(dataset, splits=["test"])
    study = open_study(dataset, admin, readers, cohort=cohort, practice=1)
    close(study)
    steps = flow_steps(facts_of(study, admin))
    assert (steps[0].text, steps[1].left_out) == ("In the dataset: 36", "Left out: 24")
    assert steps[4].left_out == "Not drawn: 5\nUsed for practice only: 1"
    impose_embargo("study:0", admin, dataset, "train")
    assert flow_steps(facts_of(study, admin)) == steps[2:]


def test_the_results_and_the_report_warn_of_a_simulated_model(dataset, admin):
    simulated = simulated_draft(dataset, admin, cases=4, readers=2)
    dataset.models.update(is_simulated=True)
    studies.open_study(simulated.study, admin)
    read_everything(simulated)
    study, client = closed(simulated, admin).study, client_of(admin)
    warning = "scores are simulated. No real model gave them."
    assert warning in text_of(client.get(address("study-results", study)))
    archive = zipfile.ZipFile(io.BytesIO(client.get(address("api-study-report", study)).content))
    report = archive.read("report.html").decode()
    assert warning in report
    assert "computed elsewhere" not in report


def test_the_report_opens_by_saying_that_the_protocol_was_not_kept(dataset, admin):
    simulated = simulated_draft(dataset, admin, cases=4, readers=2)
    studies.open_study(simulated.study, admin)
    read_everything(simulated)
    study, client = closed(simulated, admin).study, client_of(admin)
    before = study.deviations.count()
    study.deviations.create(kind="noted", description="A reader changed monitors.")
    archive = zipfile.ZipFile(io.BytesIO(client.get(address("api-study-report", study)).content))
    opening = archive.read("report.html").decode().partition("<h2>Methods")[0]
    assert f"departed from its protocol in {before + 1} way" in " ".join(opening.split())
