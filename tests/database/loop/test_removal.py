import shutil

import numpy as np
import pytest
from django.conf import settings

from catalog.removal import find_patient, request_removal
from common.refusal import Refusal
from corpus.images import cache_for_viewer
from curation.models import Tag
from ml.cache import KEY, ImageCache
from ml.errors import TrainingError
from review.models import Study
from tests.database.building import client_of, ingest, labels_of, run_jobs, tag, url
from training.comparison import compare_runs
from training.manifests import cache_root, fill_cache
from training.scoring import StoredScores, stored_predictions


@pytest.fixture(autouse=True)
def _files_put_back(world, tmp_path):
    for name in ("label-sets", "runs"):
        shutil.copytree(settings.READROOM_HOME / name, tmp_path / name)
    yield
    shutil.copytree(tmp_path, settings.READROOM_HOME, dirs_exist_ok=True)


def test_a_patient_goes_from_everywhere_and_what_used_them_is_named(
    world, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr("jobs.dispatch._wake_worker", lambda job: None)
    dataset, admin = world.dataset, world.people["admin"]
    case = world.closed.cases.exclude(lateral=None).first()
    exam, cases = case.exam, world.closed.cases.count()
    ingest(dataset, [{"exam_id": exam.source_id, "report": "A unique story. No cardiomegaly."}])
    tag(dataset, admin, "A unique story.", "neutral")
    previews = cache_for_viewer(case.frontal).values()
    keys = np.array([[case.frontal.sha256, case.lateral.sha256]], KEY)
    list(
        fill_cache(
            cache_root(), world.run.recipe, keys, iter(exam.images.values_list("sha256", "path"))
        )
    )
    assert stored_predictions(world.run, exam.pk)

    client, patient = client_of(admin), find_patient(dataset, exam.source_id)
    with django_capture_on_commit_callbacks(execute=True):
        client.post(url("removals", dataset), {"remove": patient.pk})
        run_jobs()
    newest = dataset.label_sets.first()
    assert dataset.jobs.get(kind="remove-patient").result == {
        "exams": 1,
        "reports": 2,
        "images": 2,
        "sentences": 1,
        "files_left": 2,
        "imports_discarded": [],
        "label_sets": [newest.pk],
        "runs": [world.run.pk],
        "studies": [world.closed.pk],
        "validations": [],
    }
    assert (dataset.exams.count(), dataset.patients.count(), len(labels_of(newest))) == (35, 35, 35)
    assert not dataset.sentences.filter(text__contains="unique").exists()
    assert Tag.objects.get().sentence.text.startswith("Zebra")
    assert not any(path.exists() for path in previews)
    assert not any(any(path.read_bytes()) for path in cache_root().glob("resized-*/*.pixels"))
    with pytest.raises(TrainingError):
        ImageCache(cache_root(), 32).locate(keys)
    assert not stored_predictions(world.run, exam.pk)
    assert exam.pk not in StoredScores(world.run).exam_ids
    assert Study.objects.get(pk=world.closed.pk).results[0]["cases"] == cases - 1
    assert compare_runs(world.run, world.run).exams == 12
    for route, pk in (
        ("label-set", newest.pk),
        ("study-results", world.closed.pk),
        ("suspects", world.run.pk),
        ("grades", world.closed.pk),
    ):
        assert client.get(url(route, dataset, pk)).status_code == 200


def test_a_patient_is_not_taken_from_under_readers(world):
    with pytest.raises(Refusal, match="Close that study first"):
        request_removal(world.open.cases.first().exam.patient, world.people["admin"])
