"""A foundation run is a run like any other, and its features are shared and can be erased."""

import io
import shutil
import zipfile

import numpy as np
import pytest
from django.urls import reverse

from accounts.models import User
from catalog.datasets import create_dataset
from catalog.removal import request_removal
from catalog.undoing import request_undo
from ml import tasks
from ml.cache import KEY, ImageCache
from ml.events import Extracting
from ml.feature_cache import FeatureCache
from ml.run_folder import RunFolder
from tests.database import building
from tests.database.building import client_of, command, member, run_jobs, url, write_table
from tests.database.curation.helpers import text_of
from tests.database.training.on_features import (
    MISLABELLED,
    TINY_ENCODER,
    drawing,
    finished_run,
    ingest_drawings,
)
from training.manifests import cache_root
from training.runs import create_run, delete_run
from training.scoring import stored_predictions
from training.stored_features import stored_features


def encoded_by(child):
    return max((event.total for event in child.events if isinstance(event, Extracting)), default=0)


def test_it_has_results_heat_maps_predictions_a_download_and_a_study(run, dataset, admin, tmp_path):
    client, exam = client_of(admin), dataset.exams.get(source_id="test-2")
    stored = stored_predictions(run, exam.pk)
    assert stored["cardiomegaly"] > 0.5
    page = client.get(url("run", dataset, run.pk)).content.decode()
    assert "cross-validation" in page and "poch" not in page
    assert "clearly better than chance on 1. Among those, its best" in " ".join(page.split())

    client.get(url("heat-maps", dataset, run.pk, exam.pk))
    run_jobs()
    likeliest = client.get(url("heat-maps", dataset, run.pk, exam.pk)).context["findings"][0]
    assert (likeliest.name, np.argmax(likeliest.heat[0])) == ("cardiomegaly", 0)  # top left

    readers = [member(dataset, name, "reader") for name in ("one", "two")]
    study = building.open_study(dataset, admin, readers, run=run)
    opinion = study.questions.get().opinions.first()
    expected = stored_predictions(run, opinion.case.exam_id)["cardiomegaly"]
    assert opinion.score == pytest.approx(expected, abs=1e-3)

    # All that follows does without the cache, as after a restore.
    shutil.rmtree(cache_root())
    image = exam.images.get().file
    table = write_table([{"exam_id": "new", "frontal": image.read_bytes()}])
    predicted = command("predict", "--run", run.pk, table)["predictions"]["new"]
    assert predicted == pytest.approx(stored, abs=0.01)
    download = client.get(url("download-run", dataset, run.pk)).getvalue()
    zipfile.ZipFile(io.BytesIO(download)).extractall(tmp_path)
    assert tasks.score_pictures(RunFolder(tmp_path), [image]) == pytest.approx(stored, abs=0.01)
    card = (tmp_path / "MODEL_CARD.md").read_text()
    assert "5-fold cross-validation" in card and "noise" not in card and "poch" not in card


def test_the_wrong_label_heads_the_suspects(run, dataset, curator):
    client = client_of(curator)
    found = client.get(url("api-suspects", dataset, run.pk)).json()
    first = found["labels"][0]
    assert found["out_of_fold"]
    assert dataset.exams.get(pk=first["exam"]).source_id == MISLABELLED
    assert (first["finding"], first["is_present"]) == ("cardiomegaly", False)
    page = text_of(client.get(url("suspects", dataset, run.pk)))
    assert MISLABELLED in page
    absent = sum(not each["is_present"] for each in found["labels"])
    assert f"{len(found['labels']) - absent} “present” and {absent} “absent”" in page


def test_another_dataset_encodes_only_its_own_images_in_one_process(
    run, admin, children, monkeypatch
):
    monkeypatch.setattr("training.training_job.gpu_names", lambda: ["T4", "T4"])
    assert encoded_by(children[-1]) == 96
    other = create_dataset("Other", None)
    ingest_drawings(other)
    building.ingest(other, [{"exam_id": "own", "report": "Mass.", "frontal": drawing(1000)}])
    shutil.rmtree(ImageCache(cache_root(), 32).folder)
    finished_run(building.build_labels(other, trust="suggestions"), admin)
    assert (encoded_by(children[-1]), children[-1].processes) == (1, 1)
    [resized] = cache_root().glob("resized-*/*.pixels")
    assert resized.stat().st_size == 32 * 32


def cached_bytes():
    return b"".join(path.read_bytes() for path in cache_root().glob("features-*/*.rows"))


def test_features_go_with_their_patient_and_with_an_import_that_is_undone(
    run, dataset, admin, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr("jobs.dispatch._wake_worker", lambda job: None)
    exam = dataset.exams.get(source_id=MISLABELLED)
    cache = FeatureCache(cache_root(), run.recipe)
    [features] = cache.read(np.array([exam.images.get().sha256], KEY), cache.encoder.width)
    assert features.tobytes() in cached_bytes()
    with django_capture_on_commit_callbacks(execute=True):
        request_removal(exam.patient, admin)
        run_jobs()
    assert features.tobytes() not in cached_bytes()
    suspects = client_of(admin).get(url("api-suspects", dataset, run.pk)).json()["labels"]
    assert suspects and exam.pk not in [each["exam"] for each in suspects]

    other = create_dataset("Other", None)
    building.ingest(other, [{"exam_id": "same image", "frontal": drawing(1)}])
    delete_run(run, admin)
    assert (
        client_of(admin).delete(url("api-label-set", dataset, run.label_set_id)).status_code == 204
    )
    request_undo(dataset.imports.get(), admin)
    run_jobs()
    assert [cache.images for cache in stored_features()] == [1]


def test_a_site_admin_deletes_features_that_no_run_is_using(run, admin):
    address, [cache] = reverse("cached-features"), stored_features()
    assert client_of(admin).post(address, {"delete": cache.name}).status_code == 403
    client = client_of(User.objects.create_superuser("root"))
    assert client.get(address).context["caches"][0].images == 96
    create_run(run.label_set, admin, "foundation", TINY_ENCODER)
    assert b"is using these" in client.post(address, {"delete": cache.name}, follow=True).content
    run_jobs()
    for name in ("..", cache.name, cache.name):
        assert client.post(address, {"delete": name}).status_code == 302
    assert not stored_features() and list(cache_root().glob("resized-*"))
