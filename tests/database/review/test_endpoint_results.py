import csv
import uuid

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from review import references, studies
from review.endpoint_results import correct_secondary
from review.models import Grade, Study
from review.results import QuestionResult
from tests.database.building import client_of, run_jobs
from tests.database.review.simulating import (
    closed,
    read_everything,
    simulated_draft,
    simulated_study,
)
from tests.database.review.steps import address, text_of
from tests.database.validation.reports.validating import outside_model

HEART = "cardiomegaly"
FIGURES = {
    "auc": roc_auc_score,
    "sensitivity": lambda truth, ratings: np.mean(ratings[truth == 1] >= 50),
    "specificity": lambda truth, ratings: np.mean(ratings[truth == 0] < 50),
}


def results(study, by):
    return client_of(by).get(address("api-results", study)).json()["findings"]


def row_of(finding, endpoint, comparison, standing=None):
    [row] = [
        row
        for row in finding["endpoints"]
        if (row["endpoint"], row["comparison"]) == (endpoint, comparison)
        and standing in (None, row["standing"])
    ]
    return row


def by_hand(simulated, endpoint, treatment, exams=None):
    """Each reader's figure, from the simulation's own record."""
    figures = []
    for reader in simulated.study.readers:
        own = {
            exam: rating
            for (*reading, exam), rating in simulated.ratings.items()
            if reading == [HEART, treatment, reader.user.username] and exam in (exams or [exam])
        }
        truth = np.array([simulated.truth[HEART][exam] for exam in own])
        figures.append(FIGURES[endpoint](truth, np.array(list(own.values()))))
    return np.array(figures)


def test_a_cross_over_with_a_panel_gives_every_endpoint_and_corrects_the_secondary(dataset, admin):
    simulated = simulated_study(
        dataset, admin, design="crossover", panel_rule="majority", findings=(HEART, "mass")
    )
    assert 0 in simulated.ratings.values()
    heart, mass = results(simulated.study, admin)
    for endpoint in FIGURES:
        expected = [by_hand(simulated, endpoint, treatment) for treatment in ("aided", "unaided")]
        found = row_of(heart, endpoint, "aid")["mrmc"]
        assert pytest.approx(np.array(expected)) == np.array(found["by_reader"]).T
        assert found["difference"] == pytest.approx(np.mean(expected[0] - expected[1]))
    scored = simulated.scores[HEART]
    model_auc = roc_auc_score([simulated.truth[HEART][e] for e in scored], list(scored.values()))
    readers_auc = by_hand(simulated, "auc", "unaided", scored).mean()
    assert row_of(heart, "auc", "model")["mrmc"]["auc"] == pytest.approx([model_auc, readers_auc])
    assert heart["auc"] == pytest.approx(model_auc)
    times = [
        np.mean([s for (treatment, *_), s in simulated.seconds.items() if treatment == wanted])
        for wanted in ("aided", "unaided")
    ]
    time = row_of(heart, "time", "aid")
    assert [each["value"] for each in time["mrmc"]["estimates"]] == pytest.approx(times)
    false, true = heart["readers_roc"]["aided"]
    mean_auc = by_hand(simulated, "auc", "aided").mean()
    assert np.trapezoid(true, false) == pytest.approx(mean_auc, abs=1e-5)

    primary, *secondary = heart["endpoints"] + mass["endpoints"]
    assert primary == row_of(heart, "auc", "aid", "primary")
    assert (primary["p_holm"], len(secondary)) == (None, 12)
    secondary.sort(key=lambda row: row["mrmc"]["p"])
    highest = 0
    for rank, row in enumerate(secondary):
        highest = min(max(highest, (12 - rank) * row["mrmc"]["p"]), 1)
        assert (row["standing"], row["p_holm"]) == ("secondary", pytest.approx(highest))
        assert (row["verdict"] == "no difference shown") == (highest >= 0.05)
    assert any(row["mrmc"]["p"] < 0.05 < row["p_holm"] for row in secondary)
    assert [name for name, _ in heart["reader_aar"]] == [f"doctor{n}" for n in range(4)]


def test_a_split_plot_study_misses_nothing_and_tests_non_inferiority(dataset, admin):
    simulated = simulated_study(
        dataset,
        admin,
        design="sequential",
        groups=2,
        primary_endpoint="specificity",
        endpoint_margin=0.1,
    )
    [heart] = results(simulated.study, admin)
    assert (heart["missing"], len(heart["pairs"])) == (0, 2)
    row = row_of(heart, "specificity", "aid", "primary")
    found = row["mrmc"]
    gains = by_hand(simulated, "specificity", "aided") - by_hand(
        simulated, "specificity", "unaided"
    )
    assert (found["design"], found["difference"]) == ("split-plot", pytest.approx(gains.mean()))
    one_sided = stats.t.sf((gains.mean() + 0.1) / found["se"], found["df"])
    assert row["non_inferiority"]["p"] == pytest.approx(one_sided)


def test_concurrent_readers_are_compared_as_they_read_and_any_model_can_be_added(dataset, admin):
    simulated = simulated_study(dataset, admin, design="concurrent")
    study, truth = simulated.study, simulated.truth[HEART]
    oracle = outside_model(dataset, {HEART: truth}, name="Oracle", scale="yes-no")
    client_of(admin).post(address("compare-run", study), {"model": oracle.pk})
    run_jobs()
    [heart] = results(study, admin)
    assert (heart["cases"], heart["standing"], "aid" in heart) == (23, "primary", False)
    assert "The readers saw the model's answers" in heart["warnings"][-1]
    added = [row for row in heart["endpoints"] if row["standing"] == "exploratory"]
    assert [(row["model"], row["endpoint"], row["p_holm"]) for row in added] == [
        ("Oracle", "sensitivity", None),
        ("Oracle", "specificity", None),
    ]
    missed = 1 - by_hand(simulated, "sensitivity", "aided").mean()
    assert added[0]["mrmc"]["difference"] == pytest.approx(missed)


def test_a_secondary_agreement_rate_is_judged_after_holms_correction():
    def finding(standing, p):
        return QuestionResult.model_construct(standing=standing, p=p, verdict="agrees more")

    findings = [finding("primary", 0.04), *(finding("secondary", p) for p in (0.04, 0.01, 0.03))]
    correct_secondary(findings)
    assert [each.p_holm for each in findings] == pytest.approx([None, 0.06, 0.03, 0.06])
    assert [each.verdict == "agrees more" for each in findings] == [True, False, True, False]


def test_a_changed_answer_adds_to_the_reading_time_which_needs_no_reference(dataset, admin):
    simulated = simulated_draft(dataset, admin, cases=4, readers=2, design="crossover")
    studies.open_study(simulated.study, admin)
    read_everything(simulated)
    Grade.objects.update(seconds=10)
    again = Grade.objects.filter(aided=True).first()
    again.pk, again.key, again.seconds = None, uuid.uuid4(), 8
    again.save()
    study = closed(simulated, admin, with_reference=False).study
    [heart] = results(study, admin)
    primary, time = heart["endpoints"]
    assert (primary["standing"], primary["mrmc"]) == ("primary", None)
    assert time["mrmc"]["by_reader"] == [[12, 10], [10, 10]]
    page = text_of(client_of(admin).get(address("study-results", study)))
    assert "needs a reference standard" in page


def test_a_reference_with_too_few_positive_cases_is_named_as_the_cause(dataset, admin):
    simulated = simulated_draft(dataset, admin, cases=6, readers=2, design="sequential")
    studies.open_study(simulated.study, admin)
    read_everything(simulated)
    study = closed(simulated, admin, with_reference=False).study
    opinions = study.questions.get().opinions.order_by("pk").values_list("pk", flat=True)
    truths = dict(zip(opinions, [True, False, False, False], strict=False))
    references.set_reference(study, admin, truths, Study.Reference.UPLOADED)
    run_jobs()
    [heart] = results(study, admin)
    assert row_of(heart, "auc", "aid")["undefined"] == (
        "The analysis needs at least two positive and two negative cases, and the reference "
        "standard has 1 positive and 3 negative. It has no answer for the other 2."
    )
    assert row_of(heart, "specificity", "aid")["mrmc"]


def test_the_aided_test_that_0_1_0_stored_is_still_shown_and_drawn(dataset, admin):
    study = simulated_study(dataset, admin, cases=8, readers=2, design="sequential").study
    newer = ("endpoints", "standing", "p", "p_holm", "seconds", "aided_accuracy", "readers_roc")
    stored = {key: value for key, value in study.results[0].items() if key not in newer}
    stored["aid"]["mrmc"] = {
        "treatments": ["aided", "unaided"], "auc": [0.9, 0.8], "reader_auc": [[1, 0.9], [0.8, 0.7]],
        "cases": 8, "cases_left_out": 0, "covariance": "delong", "difference": 0.1, "se": 0.01,
        "f": 100, "df": 9, "p": 0.002, "ci_low": 0.08, "ci_high": 0.12,
    }  # fmt: skip
    Study.objects.update(results=[stored], primary_endpoint="")
    client = client_of(admin)
    page = text_of(client.get(address("study-results", study)))
    assert "exploratory 0.900 0.800 +0.100 (+0.080 to +0.120) 0.002 higher" in page
    assert "The primary result" not in page
    assert b"<svg" in client.get(address("study-endpoint", study, 0)).content


def test_van_dykes_ratings_as_a_cross_over_study_give_the_published_test(dataset, admin, real_data):
    with (real_data / "readers/vandyke-ratings.csv").open() as file:
        rows = list(csv.DictReader(file))
    exams = {case: f"exam-{n}" for n, case in enumerate(dict.fromkeys(r["case"] for r in rows))}
    simulated = simulated_draft(dataset, admin, cases=114, readers=5, design="crossover")
    studies.open_study(simulated.study, admin)
    for row in rows:
        exam, treatment = exams[row["case"]], "aided" if row["treatment"] == "2" else "unaided"
        simulated.truth[HEART][exam] = int(row["truth"])
        reading = HEART, treatment, f"doctor{int(row['reader']) - 1}", exam
        simulated.ratings[reading] = 20 * int(row["rating"])
    read_everything(simulated)
    found = row_of(results(closed(simulated, admin).study, admin)[0], "auc", "aid")["mrmc"]
    assert [*found["auc"], found["f"], found["df"], found["p"]] == pytest.approx(
        [0.9408374, 0.8970370, 4.484854, 15.06611, 0.05123303], rel=1e-6
    )
