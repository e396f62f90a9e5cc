"""What the sweeps over every route need of outside models."""

from tests.database.validation.scores.scoring import import_scores, preview_scores, score_every_exam

SCORES = ("scores.csv", b"exam_id,mass\ntest-exam-3,0.5\n")


def add_scores(world):
    """A model that nothing uses, and a table in preview. Returns the values of their addresses."""
    table = score_every_exam(world.dataset)
    model = import_scores(world.dataset, table, "Unused")
    return {"model_id": model.pk, "scores_id": preview_scores(world.dataset, table).pk}
