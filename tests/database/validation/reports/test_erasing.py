"""What removing a patient, undoing an import and deleting a label set do about a validation."""

import numpy as np
import pytest

from catalog.dependants import blockers_of
from catalog.removal import find_patient, request_removal
from common.refusal import Refusal
from curation.labels.label_sets import delete_unused
from tests.database.building import run_jobs
from tests.database.validation.reports.validating import eight_exams, upload, validate
from validation.reports.cells import Cell, exams_in_cell
from validation.reports.wording import caveats


def test_a_removed_patients_answers_go_and_the_report_says_that_it_counts_them(dataset, admin):
    validation = validate(eight_exams(dataset, threshold=0.7))
    reference = upload(dataset, "exam_id,mass\na,1\nd,0").reference
    pks = dict(dataset.exams.values_list("source_id", "pk"))

    request_removal(find_patient(dataset, "p1"), admin)
    run_jobs()

    validation = dataset.validations.get()
    assert not len(exams_in_cell(validation, "mass", Cell.TRUE_POSITIVE).exam_ids)
    with np.load(validation.file) as file:
        theirs = np.isin(file["exam_ids"], [pks["a"], pks["b"]])
        assert file["labels-0"][theirs].tolist() == [-1, -1] and not file["patients"][theirs].any()
    with np.load(reference.file) as file:
        assert file["exam_ids"].tolist() == [pks["d"]]
    assert "still count 2 exams" in caveats(validation)[-1]
    assert validate(validation.model).results.findings[0].exams == 5


def test_a_validation_keeps_its_import_and_its_label_set(dataset, admin):
    validation = validate(eight_exams(dataset))
    assert f"validation {validation.pk}" in blockers_of(dataset.imports.get())
    with pytest.raises(Refusal, match=f"Validation {validation.pk} has this label set"):
        delete_unused(validation.label_set, admin)
