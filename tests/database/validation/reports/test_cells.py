import numpy as np
import pytest

from common.refusal import Refusal
from tests.database.validation.reports.validating import eight_exams, validate
from validation.reports.cells import Cell, exams_in_cell, figures_with


@pytest.fixture
def validation(dataset):
    return validate(eight_exams(dataset, threshold=0.7))


def test_each_cell_lists_its_exams_with_the_surest_first(dataset, validation):
    names = dict(dataset.exams.values_list("pk", "source_id"))
    cells = {cell: exams_in_cell(validation, "mass", cell) for cell in Cell}
    assert {cell: "".join(map(names.get, own.exam_ids)) for cell, own in cells.items()} == {
        "true-positive": "ab",
        "false-positive": "d",
        "false-negative": "c",
        "true-negative": "gfe",
    }
    assert cells["true-positive"].scores.tolist() == [0.9, 0.7]
    with pytest.raises(Refusal, match="no table"):
        exams_in_cell(validation, "nodule", Cell.TRUE_POSITIVE)


def test_figures_follow_corrected_answers(dataset, validation):
    pks = dict(dataset.exams.values_list("source_id", "pk"))
    figures = figures_with(validation, "mass", flipped=[pks["d"]])
    assert (figures.exams, figures.auc.value, figures.point.true_positives) == (7, 1, 3)
    assert figures_with(validation, "mass").auc.value == pytest.approx(10.5 / 12)


def test_exams_that_a_later_readroom_saved_are_refused(validation):
    np.savez(validation.file, format=2)
    with pytest.raises(Refusal, match="later Readroom"):
        exams_in_cell(validation, "mass", Cell.TRUE_POSITIVE)
