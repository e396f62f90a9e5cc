"""What removing a patient and undoing an import do to a cohort."""

import pytest

from catalog.removal import find_patient, request_removal
from catalog.undoing import request_undo
from common.refusal import Refusal
from curation.cohorts.defining import delete_cohort
from curation.cohorts.members import freeze, splits_of
from curation.cohorts.models import Members
from curation.cohorts.packing import unpack_ids
from tests.database.building import run_jobs
from tests.database.curation.cohorts.making import ingest_rows, make_cohort, names_in


def test_a_removed_patient_leaves_a_frozen_cohort_its_list_and_its_counts(ward, admin):
    cohort = make_cohort(ward, ids=["a", "d", "e", "f"])
    freeze(cohort, admin)
    for patient in ("p2", "p3"):
        request_removal(find_patient(ward, patient), admin)
        run_jobs()
    cohort.refresh_from_db()
    assert [(step.exams, step.left_out) for step in cohort.flow] == [(6, 0), (4, 2), (1, 3)]
    assert (cohort.makeup.splits, cohort.makeup.age_quartiles) == ({"train": 1}, [17, 17, 17])
    members, left = Members.objects.get(), [ward.exams.get(source_id="a").pk]
    assert unpack_ids(members.exams).tolist() == unpack_ids(members.listed).tolist() == left


def test_exams_that_were_undone_are_not_counted_once_it_freezes(ward, admin):
    later = ingest_rows(ward, [{"exam_id": "g", "split": "train", "sex": "M", "report": "Clear."}])
    cohort = make_cohort(ward, sexes=["M"])
    assert splits_of(cohort) == {"train", "test"}
    request_undo(later, admin)
    run_jobs()
    freeze(cohort, admin)
    assert (names_in(cohort), cohort.makeup.exams, splits_of(cohort)) == (["d", "e"], 2, {"test"})


@pytest.mark.parametrize("criteria", [{}, {"labels": "any"}])
def test_an_import_stays_while_a_cohort_is_frozen_or_selects_by_its_labels(
    dataset, admin, criteria
):
    source = ingest_rows(dataset, [{"exam_id": "a", "Mass": 1}, {"exam_id": "b", "Mass": 0}])
    cohort = make_cohort(dataset, **criteria)
    if not criteria:
        freeze(cohort, admin)
    with pytest.raises(Refusal, match=f"cohort {cohort.pk} depends on it"):
        request_undo(source, admin)
    delete_cohort(cohort, admin)
    request_undo(source, admin)
    run_jobs()
    assert not dataset.exams.exists()


def test_an_empty_cohort_cannot_be_used(ward, admin):
    with pytest.raises(Refusal, match="has no exams"):
        freeze(make_cohort(ward, age_from=99), admin)
