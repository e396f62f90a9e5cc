import pytest

from common.refusal import Refusal
from jobs import dispatch
from ml.events import Extracting
from tests.database.building import build_labels, client_of, member, run_jobs, tag, url
from tests.database.training.on_features import UNKNOWN_WORDS
from training.comparison import ComparedFinding, direction_of
from training.gpus import NO_GPU
from training.models import Run
from training.refits import request_refit
from training.runs import create_run, delete_run
from training.stored_features import delete_features, stored_features


def test_one_click_after_a_tag_builds_labels_refits_and_shows_what_moved(
    run, dataset, admin, children
):
    client, page = client_of(admin), url("run", dataset, run.pk)
    assert b"has the latest labels" in client.get(page).content
    assert client.post(url("api-refit-run", dataset, run.pk)).status_code == 409
    tag(dataset, admin, UNKNOWN_WORDS, "mass")
    assert b"out of date: 1 new tag" in client.get(page).content

    colleague = client_of(member(dataset, "colleague", "admin"))
    waiting = {each.post(url("refit-run", dataset, run.pk)).url for each in (client, colleague)}
    assert len(waiting) == 1
    children.clear()
    run_jobs()

    refit = Run.objects.get(refit_of=run)
    assert (refit.recipe, refit.label_set.trust) == (run.recipe, "suggestions")
    # It waits for no run that is training, and takes nothing from that run's GPU.
    [child] = children
    assert (refit.job.queue, child.environment) == ("cpu", NO_GPU)
    assert not any(isinstance(event, Extracting) for event in child.events)

    shown = " ".join(client.get(waiting.pop(), follow=True).content.decode().split())
    assert "32 labels changed" in shown and "Better, beyond chance: mass." in shown
    assert b"<svg" in client.get(url("changes-chart", dataset, refit.pk)).content
    changes = client.get(url("api-run-changes", dataset, refit.pk)).json()
    mass, *others = changes["findings"]
    # A third of 60, 12 and 24 exams.
    counts = [mass[key] for key in ("name", "gained", "lost", "training_before", "training_after")]
    assert counts == ["mass", 32, 0, 0, 20]
    assert mass["auc_after"] >= 7 / 8 and mass["ci_low"] > 0
    assert not any(each["gained"] or each["lost"] for each in others)
    assert (changes["exams_added"], changes["exams_dropped"], changes["test_exams"]) == (0, 0, 24)
    moved = dataset.exams.filter(pk__in=[each["exam"] for each in changes["moved_exams"]])
    for name in moved.values_list("source_id", flat=True):
        split, number = name.split("-")
        assert split != "train" and int(number) % 3 == 0
    assert len(moved) == 10

    # From a page that was left open, the click leads to the same run.
    late = client.post(url("refit-run", dataset, run.pk)).url
    run_jobs()
    assert client.get(late).url == url("run-changes", dataset, refit.pk)
    assert (Run.objects.count(), dataset.label_sets.count()) == (2, 2)

    delete_run(run, admin)
    assert b"has been deleted" in client.get(url("run-changes", dataset, refit.pk)).content


def test_a_refit_counts_the_exams_that_left_and_encodes_again_on_the_training_slot(
    run, dataset, admin, monkeypatch
):
    monkeypatch.setattr("training.refits.MOST_ENCODED_IN_A_SHORT_JOB", 10)
    delete_features(stored_features()[0].name, admin)
    tag(dataset, admin, UNKNOWN_WORDS, "ambiguous")
    newer = build_labels(dataset, trust="suggestions")
    build_labels(dataset, trust="suggestions", policy="fully-covered")
    request_refit(run, admin)
    run_jobs()
    refit = run.refits.get()
    assert (refit.label_set, refit.job.queue) == (newer, "gpu")
    changes = client_of(admin).get(url("api-run-changes", dataset, refit.pk)).json()
    counts = [changes[key] for key in ("exams_dropped", "labels_changed", "test_exams")]
    assert counts == [32, 0, 16]


def test_only_a_finished_run_on_features_is_refitted(label_set, admin):
    run = create_run(label_set, admin, "quick", {})
    dispatch.cancel(run.job, admin)
    run.job.state = "done"
    with pytest.raises(Refusal, match="Clone this run"):
        request_refit(run, admin)


def test_beyond_chance_allows_for_the_number_of_findings_and_needs_five_positives():
    def direction(positives, findings):
        auc = ComparedFinding(0.7, 0.8, -0.1, p=0.01, number=1, name="mass", positives=positives)
        return direction_of(auc, findings)

    # 0.05 / 4 is above 0.01, and 0.05 / 6 below.
    assert [direction(5, 4), direction(5, 6), direction(4, 1)] == ["worse", "", ""]
