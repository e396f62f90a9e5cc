import pytest
from sklearn.metrics import roc_auc_score

from tests.database.curation.cohorts.making import make_cohort
from tests.database.validation.reports.validating import validate
from training.scoring import stored_predictions
from validation.reports.wording import caveats
from validation.scores.lookup import model_of_run


def test_a_run_is_tested_on_its_test_split_at_thresholds_from_elsewhere(world):
    validation = validate(model_of_run(world.run), reference=world.run.label_set)
    exams = [world.dataset.exams.get(source_id=f"test-exam-{n}") for n in range(12)]
    scores = [stored_predictions(world.run, exam.pk)["cardiomegaly"] for exam in exams]
    heart = validation.results.finding("cardiomegaly")
    assert heart.auc.value == pytest.approx(roc_auc_score([n % 3 == 0 for n in range(12)], scores))
    assert not heart.threshold.is_from_these_exams
    assert "flatter" not in " ".join(caveats(validation))


def test_a_cohort_with_patients_that_the_run_has_seen_gets_a_warning_first(world):
    names = [f"{split}-exam-{n}" for split in ("validation", "test") for n in range(3)]
    cohort = make_cohort(world.dataset, "Mixed", ids=[*names, "train-exam-1", "train-exam-3"])
    validation = validate(model_of_run(world.run), reference=world.run.label_set, cohort=cohort)
    trained, tuned, *_ = caveats(validation)
    assert "was trained on 2 of these 8 patients" in trained
    assert "validation split, which has 3 of these 8 patients" in tuned
    heart = validation.results.finding("cardiomegaly")
    assert heart.exams == 8 and heart.threshold.is_from_these_exams
