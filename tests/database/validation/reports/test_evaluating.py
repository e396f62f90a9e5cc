import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from corpus.models import Image
from jobs.models import Job
from tests.database.building import ingest_for_study, run_jobs
from tests.database.curation.cohorts.making import ingest_rows, make_cohort
from tests.database.validation.reports.validating import (
    EIGHT,
    eight_exams,
    outside_model,
    two_scanners,
    upload,
    validate,
)
from validation.reports.validations import create_validation
from validation.reports.wording import caveats, drift, meaning, opening


def test_the_table_at_a_stated_threshold_and_an_exam_without_a_score(dataset):
    validation = validate(eight_exams(dataset, threshold=0.7))
    [mass] = validation.results.findings
    point = mass.point
    assert (point.true_positives, point.false_positives) == (2, 1)
    assert (point.false_negatives, point.true_negatives) == (1, 3)
    shares = [point.sensitivity, point.specificity, point.ppv, point.npv, point.alerts]
    assert [each.value for each in shares] == pytest.approx([2 / 3, 3 / 4, 2 / 3, 3 / 4, 3 / 7])
    assert (mass.unscored, mass.sensitivity_with_unscored.value) == (1, 2 / 4)
    assert "no score for another 1 exam" in opening(validation)[0]
    assert "threshold" not in " ".join(caveats(validation))


def test_a_threshold_that_these_exams_chose_is_called_so(dataset):
    validation = validate(eight_exams(dataset))
    assert validation.results.findings[0].threshold.value == 0.3  # 3 of 3 found, 3 of 4 cleared
    assert "was chosen on exams that are tested here" in caveats(validation)[0]


def test_no_finding_is_called_the_best_when_all_have_few_patients(dataset):
    eight_exams(dataset)
    scores = {row[0]: row[4] for row in EIGHT}
    model = outside_model(dataset, {"mass": scores, "nodule": scores}, "Both")
    said = opening(validate(model))[1]
    assert said.startswith("No finding has enough patients to tell")
    assert "mass" not in said and "nodule" not in said


def test_yes_and_no_have_no_calibration_and_need_no_threshold(dataset):
    eight_exams(dataset)
    calls = {exam: float(exam in "abd") for exam, *_ in EIGHT}
    [mass] = validate(outside_model(dataset, {"mass": calls}, "Flag", "yes-no")).results.findings
    assert mass.auc.value == (2 / 4 + 3 / 4) / 2
    assert mass.calibration is None and not mass.threshold.is_from_these_exams
    assert "only yes or no" in " ".join(meaning(mass))


def test_one_score_for_two_findings_is_judged_on_having_either(dataset):
    eight_exams(dataset)
    scores = {row[0]: row[4] for row in EIGHT}
    model = outside_model(dataset, {"mass+nodule": scores, "pneumothorax": scores}, "Either")
    results = validate(model).results
    assert [(each.positives, each.auc.value) for each in results.findings] == [(4, 1)]
    assert results.unanswered == ["pneumothorax"]


def test_a_cohort_freezes_and_shows_the_exams_that_the_model_does_not_list(dataset):
    eight_exams(dataset)
    model = outside_model(dataset, {"mass": {"a": 0.9, "e": 0.1, "g": 0.2}}, "Partial")
    assert validate(model).results.flow.not_listed == 5
    validation = validate(model, cohort=make_cohort(dataset, ids=list("abcef")))
    [mass] = validation.results.findings
    assert (mass.exams, mass.unscored, mass.unscored_positives) == (2, 3, 2)
    assert validation.cohort.is_frozen


def test_two_models_are_compared_on_the_exams_that_both_scored(dataset):
    first = eight_exams(dataset)
    second = outside_model(dataset, {"mass": {"a": 0.1, "c": 0.8, "d": 0.5, "e": 0.4, "h": 1}}, "B")
    validation = validate(first, other_model=second)
    both = validation.results.findings[0].comparison
    assert (both.exams, both.first_auc.value, both.second_auc.value) == (4, 3 / 4, 2 / 4)
    assert "not clearly different for mass" in opening(validation)[-1]


def test_a_scanner_on_which_all_scores_fall_shows_in_subgroups_and_months(dataset):
    model, rows, scores = two_scanners(dataset)
    validation = validate(model)
    [mass] = validation.results.findings
    groups = {(by.name, each.name): each for by in mass.breakdowns for each in by.groups}
    labels = np.array([row["mass"] for row in rows])
    for group, column, value in (
        (groups["scanner", "new"], "scanner", "new"),
        (groups["Sex", "female"], "sex", "F"),
        (groups["Age", "80 and over"], "age", 80),
        (groups["Age", "65 to 79"], "age", 79),
        (mass.months[1], "date", "2024-02-29"),
    ):
        own = np.array([row[column] == value for row in rows])
        assert group.exams == own.sum()
        assert group.auc.value == pytest.approx(roc_auc_score(labels[own], scores[own]))
    assert groups["Age", "80 and over"].is_small and not groups["Sex", "female"].is_small
    assert groups["scanner", "new"].lower_measures(mass) == ["sensitivity"]
    assert "worse for mass where the scanner is new (sensitivity" in opening(validation)[2]
    assert "sensitivity is clearly lower than overall in 1 of the 2 months" in drift(mass)
    found = mass.point.true_positives
    exact = stats.binomtest(found, int(labels.sum())).proportion_ci()
    assert (mass.point.sensitivity.low, mass.point.sensitivity.high) == pytest.approx(tuple(exact))


def test_numbers_come_in_quarters_rare_values_go_unnamed_and_a_century_goes_by_year(dataset):
    rows = [
        {
            "exam_id": f"e{n}",
            "mass": n % 2,
            "date": f"{1990 + n // 12}-{1 + n % 12:02}-15",
            "dose": 100 + n,
            "ward": "east" if n > 1 else f"bed of {n}",
        }
        for n in range(241)
    ]
    ingest_rows(dataset, rows, attribute_columns=["dose", "ward"])
    model = outside_model(dataset, {"mass": {row["exam_id"]: 0.5 for row in rows}})
    [mass] = validate(model, attributes=["DOSE", "ward"]).results.findings
    assert [{each.name: each.exams for each in by.groups} for by in mass.breakdowns] == [
        {"under 160": 60, "160 to under 220": 60, "220 to under 280": 60, "280 and over": 61},
        {"east": 239, "rarer values": 2},
    ]
    assert (mass.period, len(mass.months), mass.months[0].name) == ("year", 21, "1990")


def test_the_views_of_a_few_images_give_way_to_a_table_that_knows_more(dataset):
    ingest_for_study(dataset)
    Image.objects.update(projection="PA")
    rows = [
        {"exam_id": f"e{n}", "mass": n % 2, "view_position": "AP" if n < 6 else "PA"}
        for n in range(12)
    ]
    ingest_rows(dataset, rows)
    labels = {"test-exam-0": 1} | {row["exam_id"]: row["mass"] for row in rows}
    model = outside_model(dataset, {"mass": labels})
    table = "exam_id,mass\n" + "".join(f"{exam},{label}\n" for exam, label in labels.items())
    reference = upload(dataset, table).reference
    for attributes, expected in (([], ["View"]), (["view_position"], ["view_position"])):
        validation = validate(model, kind="upload", reference=reference, attributes=attributes)
        names = [each.name for each in validation.results.findings[0].breakdowns]
        assert [name for name in names if name not in ("Age", "Sex")] == expected


def test_asking_twice_while_it_runs_gives_one_validation(dataset):
    model = eight_exams(dataset)
    design = (model, None, "label-set", dataset.label_sets.get().pk)
    assert create_validation(*design) == create_validation(*design)


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ("exam_id,nodule\na,1", "have no finding in common. The model has: mass."),
        ("exam_id,mass\nh,1", "has no score for any of these exams"),
    ],
)
def test_a_validation_with_nothing_to_judge_fails_with_its_cause(dataset, answers, cause):
    model = eight_exams(dataset)
    job = create_validation(model, None, "upload", upload(dataset, answers).reference.pk).job
    run_jobs(may_fail=True)
    job.refresh_from_db()
    assert job.state == Job.State.FAILED and cause in job.error
