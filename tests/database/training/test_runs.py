import pytest

from common.refusal import Refusal
from corpus.models import Image
from jobs import dispatch
from tests.database.building import client_of, member, url
from training.models import Run
from training.runs import create_run


def test_the_same_run_by_the_same_person_is_one_run_until_it_ends(label_set, dataset, admin):
    client = client_of(admin)
    form = {"label_set": label_set.pk, "preset": "quick", "overrides": "epochs=2", "queue": "gpu"}
    first = client.post(url("runs", dataset), form)
    assert client.post(url("runs", dataset), form).url == first.url
    body = {"label_set": label_set.pk, "preset": "quick", "overrides": {"EPOCHS": "02"}}
    answer = client.post(url("api-runs", dataset), body, "application/json").json()
    run = Run.objects.get()
    assert answer["id"] == run.pk

    assert create_run(label_set, admin, "quick", {"epochs": "3"}) != run
    assert create_run(label_set, member(dataset, "other", "admin"), "quick", {"epochs": "2"}) != run
    dispatch.cancel(run.job, admin)
    assert create_run(label_set, admin, "quick", {"epochs": "2"}) != run


def test_a_run_is_deleted_with_its_files_once_it_has_ended(
    label_set, dataset, admin, django_capture_on_commit_callbacks
):
    run, client = create_run(label_set, admin, "quick", {}), client_of(admin)
    run.folder.write_recipe(run.recipe)
    assert client.delete(url("api-run", dataset, run.pk)).status_code == 409
    dispatch.cancel(run.job, admin)
    with django_capture_on_commit_callbacks(execute=True):
        for _ in range(2):
            assert client.post(url("delete-run", dataset, run.pk)).url == url("runs", dataset)
    assert not Run.objects.exists() and not run.folder.path.exists()
    assert client.delete(url("api-run", dataset, run.pk)).status_code == 204
    with pytest.raises(Refusal, match="has been deleted"):
        dispatch.retry(run.job, admin)


def test_what_would_fail_later_is_refused_at_launch(label_set, dataset, admin):
    body = {"label_set": label_set.pk, "preset": "quick", "overrides": {"encoder": "resnet19"}}
    answer = client_of(admin).post(url("api-runs", dataset), body, "application/json")
    assert "no encoder named 'resnet19'" in answer.json()["error"]["message"]
    with pytest.raises(Refusal, match="epoch_batches"):
        create_run(label_set, admin, "textray", {"epoch_batches": "1000000", "batch_size": "4096"})
    Image.objects.filter(exam__patient__split="validation").update(view="lateral")
    with pytest.raises(Refusal, match="validation split"):
        create_run(label_set, admin, "quick", {})
    assert not Run.objects.exists()
