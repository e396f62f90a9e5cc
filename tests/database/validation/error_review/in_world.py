from tests.database.validation.error_review.reviewing import mark
from validation.error_review.calls import calls_in_cell, findings_in
from validation.reports.cells import Cell


def add_error_marks(validation, run, admin):
    """Returns the values for its routes."""
    mark(run, admin, "train-exam-0", "label-wrong", "cardiomegaly")
    for key in findings_in(validation):
        for cell in Cell if validation.results.finding(key).threshold else ():
            for call in calls_in_cell(validation, key, cell, 0, 1)[0]:
                exam = validation.dataset.exams.get(pk=call.exam_id)
                mark(validation, admin, exam.source_id, "label-wrong", key)
    return {"cell": Cell.TRUE_POSITIVE.value}
