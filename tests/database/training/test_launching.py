"""The launch form: its fields, its cohort and its estimate."""

import dataclasses

import pytest

from corpus.embargoes import impose_embargo
from ml.presets import PRESETS, QUICK
from tests.database.building import client_of, command, url
from tests.database.curation.cohorts.making import make_cohort
from tests.database.training.on_features import TINY_ENCODER
from training.estimates import passes_of
from training.forms import PURPOSES, LaunchForm
from training.manifests import cache_root
from training.models import Run

FORM = {"preset": "foundation", "queue": "gpu", "overrides": "weights=scratch"}
FORM |= {"encoder": "test_vit", "side": 32}


def test_fields_become_settings(label_set, dataset):
    def settings(**fields):
        form = LaunchForm(
            dataset, {"label_set": label_set.pk, "preset": "quick", "queue": "gpu"} | fields
        )
        assert form.is_valid()
        return form.all_overrides()

    assert settings(views="frontal", epochs=3) == {"views": "frontal", "epochs": "3"}
    # The preset's are 136 and 128.
    assert settings(side=256) == {"image_size": "272", "crop_size": "256"}
    assert settings(encoder="resnet18") == {"encoder": "resnet18", "weights": "pretrained"}
    assert settings(epochs=3, overrides="EPOCHS = 3\n\nseed=1") == {"EPOCHS": "3", "seed": "1"}


def test_every_preset_is_offered():
    assert PURPOSES.keys() == PRESETS.keys()


def test_the_settings_are_folded_away_unless_one_is_chosen_or_wrong(label_set, dataset):
    plain = {"label_set": label_set.pk, "preset": "quick", "queue": "gpu", "epochs": ""}
    assert not LaunchForm(dataset).shows_expert_fields
    assert not LaunchForm(dataset, plain).shows_expert_fields
    assert LaunchForm(dataset, initial={"head": "lstm"}).shows_expert_fields
    for change in ({"epochs": "3"}, {"queue": "cpu"}, {"queue": ""}):
        assert LaunchForm(dataset, plain | change).shows_expert_fields


def test_a_mistake_is_named_and_nothing_is_launched(label_set, dataset, admin, children):
    client = client_of(admin)
    for change, cause in (
        ({"encoder": "/no/such/folder", "overrides": ""}, "has no folder /no/such/folder"),
        ({"head": "lstm", "overrides": "head=independent"}, "both by a field and under Overrides"),
    ):
        page = client.post(url("runs", dataset), FORM | {"label_set": label_set.pk} | change)
        assert cause in page.content.decode()
    assert not Run.objects.exists()


def test_a_clone_launches_the_same_recipe(label_set, dataset, admin, children):
    client = client_of(admin)
    first = client.post(url("runs", dataset), FORM | {"label_set": label_set.pk, "head": "lstm"})
    form = client.get(url("runs", dataset), {"clone": Run.objects.get().pk}).context["form"]
    again = client.post(url("runs", dataset), {field.name: field.value() or "" for field in form})
    assert again.url == first.url


def test_the_estimate_knows_what_is_cached_and_the_disk_that_a_run_takes(
    drawn_labels, dataset, admin
):
    client = client_of(admin)
    page = client.post(url("runs", dataset), FORM | {"label_set": drawn_labels.pk, "estimate": ""})
    before = page.context["estimate"]
    assert (before.exams, before.images_to_prepare, Run.objects.count()) == (96, 96, 0)

    settings = [f"--set={key}={value}" for key, value in TINY_ENCODER.items()]
    command("train", "--dataset", dataset.slug, "--preset", "foundation", *settings)
    taken = sum(path.stat().st_size for path in cache_root().rglob("*.*"))
    assert before.disk_bytes == pytest.approx(taken, rel=0.1)
    body = {"label_set": drawn_labels.pk, "preset": "foundation", "overrides": TINY_ENCODER}
    after = client.post(url("api-run-estimate", dataset), body, "application/json").json()
    assert (after["images"], after["images_to_prepare"]) == (96, 0)


def test_the_work_of_training_is_counted_in_forward_passes():
    recipe = dataclasses.replace(QUICK, epochs=2, batch_size=10, validation_sample=20)
    # An epoch is 100 exams at three passes, and 20 to validate. All 180 are scored at the end.
    assert passes_of(recipe, {"train": 100, "validation": 30, "test": 50}) == 2 * (2 * 320 + 180)


def test_a_cohort_narrows_every_split_and_is_frozen(drawn_labels, dataset, admin):
    cohort = make_cohort(dataset, "Okapi", any_words=["okapi"])
    settings = [f"--set={key}={value}" for key, value in TINY_ENCODER.items()]
    command("train", "--dataset=ward", "--preset=foundation", "--cohort=okapi", *settings)
    counts = Run.objects.get(cohort=cohort).exam_counts
    cohort.refresh_from_db()
    assert (counts.train, counts.validation, counts.test, cohort.is_frozen) == (20, 4, 8, True)


def test_a_cohort_without_training_exams_or_for_a_blinded_reader_is_refused(
    label_set, dataset, admin
):
    cohort = make_cohort(dataset, "Zebras", any_words=["zebra"])
    client, body = client_of(admin), {"label_set": label_set.pk, "preset": "quick"}

    def refusal():
        answer = client.post(
            url("api-runs", dataset), body | {"cohort": cohort.pk}, "application/json"
        )
        return answer.json()["error"]["message"]

    assert "no exam in the train split" in refusal()
    impose_embargo("a study", admin, dataset, "test")
    assert "reader in an open study" in refusal()
    cohort.refresh_from_db()
    assert not cohort.is_frozen
