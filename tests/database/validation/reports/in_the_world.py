"""What the sweeps over every route need of validations."""

from tests.database.validation.reports.validating import upload, validate
from validation.scores.lookup import model_of_run

ANSWERS = "exam_id,mass\n" + "".join(f"test-exam-{n},{n % 2}\n" for n in range(12))


def add_validation(world):
    """Of the run, on the test split. Returns the values of its addresses."""
    admin = world.people["admin"]
    used = upload(world.dataset, ANSWERS, "Follow-up", admin).reference
    spare = upload(world.dataset, ANSWERS, "Spare", admin).reference
    world.validation = validate(model_of_run(world.run), admin, "upload", used)
    return {"validation_id": world.validation.pk, "reference_id": spare.pk}
