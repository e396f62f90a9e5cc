"""What the sweeps over every route need of error reviews."""

import uuid

from tests.database.validation.error_review.reviewing import mark


def add_error_marks(world):
    """After its validation. Returns the values of its addresses."""
    admin = world.people["admin"]
    mark(world.run, admin, "train-exam-0", "label-wrong", "cardiomegaly")
    mark(world.validation, admin, "test-exam-3", "label-wrong")
    return {"cell": "true-positive"}


def marks_to_post(world):
    given = {"exam": world.values["exam_id"], "finding": "mass", "answer": "cannot-tell"}
    routes = ("mark-error", "mark-suspect", "api-error-marks", "api-suspect-marks")
    return dict.fromkeys(routes, given | {"key": str(uuid.uuid4())})
