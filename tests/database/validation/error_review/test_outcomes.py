import pytest
from sklearn.metrics import roc_auc_score

from catalog.removal import find_patient, request_removal
from tests.database.building import run_jobs
from tests.database.validation.error_review.reviewing import mark
from validation.error_review.marking import marked_calls
from validation.error_review.outcomes import review_of
from validation.reports.models import Validation

SCORES = [0.9, 0.7, 0.3, 0.7, 0.2, 0.1, 0.05]


def review(validation):
    stored = Validation.objects.get(pk=validation.pk)
    return review_of(stored, "mass", marked_calls(stored, "mass").values())


def table(figures):
    point = figures.point
    return point.true_positives, point.false_positives, point.false_negatives, point.true_negatives


def test_only_a_label_found_wrong_is_turned(validation, admin, curator):
    mark(validation, admin, "d", "label-wrong")
    mark(validation, admin, "c", "cannot-tell")
    found = review(validation)
    assert (table(found.original), table(found.reviewed)) == ((2, 1, 1, 3), (3, 0, 1, 3))
    assert found.warning.startswith("Reviewing only disagreements flatters")

    mark(validation, admin, "f", "label-wrong")
    mark(validation, curator, "d", "model-wrong")
    found = review(validation)
    assert table(found.reviewed) == (2, 1, 2, 2)
    assert found.reviewed.auc.value == pytest.approx(roc_auc_score([1, 1, 1, 0, 0, 1, 0], SCORES))
    assert vars(found.total) == {
        "reviewed": 3,
        "label_right": 0,
        "label_wrong": 1,
        "cannot_tell": 1,
        "disputed": 1,
    }
    assert found.warning.startswith("Reviewing mostly disagreements")


def test_a_removed_patient_leaves_the_marks_and_both_sets_of_figures(dataset, validation, admin):
    mark(validation, admin, "d", "label-wrong")
    mark(validation, admin, "c", "label-wrong")
    request_removal(find_patient(dataset, "d"), admin)
    run_jobs()
    found = review(validation)
    assert validation.error_marks.count() == 1
    assert (table(found.original), table(found.reviewed)) == ((2, 0, 1, 3), (2, 0, 0, 4))
