import errno
import json
from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import timm
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ml import tasks
from ml.__main__ import explain, main
from ml.cache import ImageCache
from ml.errors import TrainingError
from ml.events import Started
from ml.loading import Loader
from ml.manifest import Manifest
from ml.results import Epoch
from ml.train import Trainer
from tests.ml.toys import TINY, summary, toy_run
from training.child import ml_events

COINS = np.random.default_rng(0).random((500, 1)) < 0.5


def trained(root, name, recipe, labels=COINS, emit=lambda event: None, **images):
    folder = toy_run(root, name, recipe, labels, **images)
    tasks.train(folder, root, emit)
    return folder


def test_only_the_dual_view_model_finds_what_is_drawn_on_the_lateral(tmp_path):
    dual = trained(tmp_path, "dual", TINY, square_on_lateral=True)
    frontal = trained(tmp_path, "frontal", replace(TINY, views="frontal"))
    assert summary(dual)["auc"] > 0.98
    board = EventAccumulator(str(dual.events)).Reload()
    assert [event.step for event in board.Scalars("validation/loss")] == [1, 2, 3, 4]
    assert summary(frontal)["auc"] < 0.7

    tasks.predict(dual, dual.manifest, tmp_path, tmp_path / "out.npz", True, lambda event: None)
    heat = np.load(tmp_path / "out.npz")["heat"][COINS[:, 0], 0, 1].mean(axis=0)
    assert max(np.unravel_index(heat.argmax(), heat.shape)) < len(heat) / 2


def test_the_lstm_learns_a_dependency_that_the_independent_head_cannot(tmp_path):
    # Three copies of one coin: 1 bit at best, and never under 3 without the dependency.
    copies, recipe = np.tile(COINS, 3), replace(TINY, views="frontal", epochs=15)
    assert summary(trained(tmp_path, "lstm", replace(recipe, head="lstm"), copies))[
        "nll"
    ] < 2 * np.log(2)
    assert summary(trained(tmp_path, "independent", recipe, copies))["nll"] > 2.8 * np.log(2)


def test_a_broken_run_resumes_to_the_same_weights(tmp_path):
    recipe = replace(TINY, rotation=9, flip=True, abnormal_share=0.8, frontal_noise=0.1)

    def stop_after_two(event):
        if isinstance(event, Epoch) and event.epoch == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path, "broken", recipe, emit=stop_after_two, square_on_lateral=True)
    events = []
    resumed, unbroken = (
        trained(tmp_path, "broken", recipe, emit=events.append),
        trained(tmp_path, "whole", recipe),
    )
    assert [event.epoch for event in events if isinstance(event, Epoch)] == [3, 4]
    assert resumed.weights.read_bytes() == unbroken.weights.read_bytes()


def test_scores_repeat_without_a_lateral_whatever_else_is_in_the_batch(tmp_path):
    folder = trained(tmp_path, "run", replace(TINY, head="lstm", epochs=1), np.tile(COINS, 2))
    manifest, scores = Manifest.load(folder.manifest), []
    manifest.images[:, 1] = b""
    for order in ([0, 1, 2], [2]):
        rows = {
            name: values[order] for name, values in vars(manifest).items() if name != "findings"
        }
        replace(manifest, **rows).save(tmp_path / "exams.npz")
        tasks.predict(folder, tmp_path / "exams.npz", tmp_path, tmp_path / "out.npz", False, print)
        scores.append(np.load(tmp_path / "out.npz")["probabilities"][-1])
    assert scores[0] == pytest.approx(scores[1], abs=1e-5)


def test_a_loss_that_is_no_number_says_what_to_change(tmp_path, monkeypatch):
    monkeypatch.setattr("ml.train.training_input", lambda batch, _: batch.images * torch.nan)
    with pytest.raises(TrainingError, match="learning_rate"):
        trained(tmp_path, "run", TINY)


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (
            torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB"),
            "smaller batch_size",
        ),
        (OSError(errno.ENOSPC, "No space left on device"), "Free some space"),
    ],
)
def test_running_out_of_memory_or_disk_says_what_to_change(
    tmp_path, monkeypatch, capsys, error, advice
):
    def fail(*arguments):
        raise error

    folder = toy_run(tmp_path, "run", TINY, COINS)
    monkeypatch.setattr("ml.checkpoints.save_checkpoint", fail)
    monkeypatch.setattr("sys.argv", ["ml", "train", str(folder.path), "--cache", str(tmp_path)])
    with pytest.raises(SystemExit):
        main()
    assert advice in json.loads(capsys.readouterr().out.splitlines()[-1])["message"]


def test_the_cpu_allocators_own_error_is_known_too():
    with pytest.raises(RuntimeError) as refused:
        torch.empty(2**60, dtype=torch.uint8)
    assert "batch_size" in explain(refused.value)


def test_a_timm_encoder_starts_from_a_local_file_and_its_frozen_stages_stay(tmp_path):
    given = timm.create_model("test_resnet").state_dict()
    safetensors.torch.save_file(given, tmp_path / "given.safetensors")
    recipe = replace(
        TINY,
        views="frontal",
        epochs=1,
        encoder="test_resnet",
        weights=str(tmp_path / "given.safetensors"),
        frozen_stages=2,
    )
    learned = safetensors.torch.load_file(trained(tmp_path, "run", recipe).weights)
    for name, stays in (("layer1.0.conv1.weight", True), ("layer2.0.conv1.weight", False)):
        assert torch.equal(learned[f"encoders.0.{name}"], given[name]) == stays


def test_two_processes_train_one_model_under_torchrun(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    folder = toy_run(tmp_path, "run", TINY, COINS, square_on_lateral=True)
    events = list(ml_events(["train", folder.path, "--cache", tmp_path], processes=2))
    assert [event.device for event in events if isinstance(event, Started)] == ["2 x CPU"]
    assert summary(folder)["auc"] > 0.98


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("head", ["independent", "lstm"])
def test_a_gpu_is_used_when_there_is_one(tmp_path, head):
    events = []
    folder = trained(
        tmp_path,
        "run",
        replace(TINY, head=head, epochs=8),
        emit=events.append,
        square_on_lateral=True,
    )
    assert events[0].device == torch.cuda.get_device_name()
    assert summary(folder)["auc"] > 0.98


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("head", ["independent", "lstm"])
def test_a_step_never_makes_the_host_wait_for_the_gpu(tmp_path, head):
    recipe = replace(TINY, head=head, loss="weighted", rotation=9, flip=True, frontal_noise=0.1)
    manifest = Manifest.load(toy_run(tmp_path, "run", recipe, COINS).manifest)
    trainer = Trainer(recipe, Loader(manifest, ImageCache(tmp_path, 32), 2, torch.device("cuda")))
    first, *others = trainer.loader.batches(trainer.plan.epoch(0))
    trainer.step(first, first.rows, 0.01)
    torch.cuda.set_sync_debug_mode("error")
    try:
        losses = [trainer.step(batch, batch.rows, 0.01) for batch in others]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert torch.stack(losses).isfinite().all()


@pytest.mark.full
def test_a_compiled_network_learns_too(tmp_path):
    recipe = replace(TINY, compile=True)
    assert summary(trained(tmp_path, "run", recipe, square_on_lateral=True))["auc"] > 0.98
