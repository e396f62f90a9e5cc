"""A finished run, read through the interface that a table of scores has."""

import numpy as np
import pytest

from tests.database import building
from tests.database.building import client_of, url
from training.scoring import stored_predictions
from validation.scores.lookup import find_model, model_of_run, models_of
from validation.scores.reading import (
    findings_of,
    own_exams,
    patients_trained_on,
    scores_on,
    stored_scores,
)


def exams(world, start):
    return list(
        world.dataset.exams.filter(source_id__startswith=start).values_list("pk", flat=True)
    )


def test_a_run_is_a_model_with_its_own_scores_and_thresholds_from_validation(world):
    model = model_of_run(world.run)
    assert find_model(world.dataset, f"Run {world.run.pk}") == model
    assert model in models_of(world.dataset)
    test = exams(world, "test")
    assert set(own_exams(model)) == set(test)
    assert stored_scores(model).column("mass", [test[3], 10**9]) == pytest.approx(
        [stored_predictions(world.run, test[3])["mass"], np.nan], nan_ok=True
    )
    findings = {finding.key: finding for finding in findings_of(model)}
    assert "12 validation exams, 4 of them positive" in findings["cardiomegaly"].threshold_basis
    assert findings["scoliosis"].threshold is None
    assert patients_trained_on(model, test + exams(world, "train")[:5]) == 5
    page = client_of(world.people["curator"]).get(url("model", world.dataset, model.pk))
    assert "12 validation exams" in page.text


def test_a_run_scores_the_exams_that_came_later_if_they_have_images(world):
    rows = [{"exam_id": "later-1", "frontal": 24}, {"exam_id": "later-2", "report": "Mass."}]
    building.ingest(world.dataset, rows)
    [twin] = exams(world, "test-exam-0")  # Its one image is the same noise.
    wanted = [twin, *sorted(exams(world, "later"))]
    scores = scores_on(model_of_run(world.run), wanted, lambda *_: None).column("mass", wanted)
    assert scores[1] == pytest.approx(scores[0], rel=1e-3)
    assert np.isnan(scores[2])
