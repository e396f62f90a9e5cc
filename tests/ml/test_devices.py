"""What can be shown of the GPU path on a CPU, and then what needs a GPU."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from ml import checkpoints, devices, tasks
from ml.cache import ImageCache
from ml.loading import Loader
from ml.manifest import MASKED, Manifest
from ml.results import Epoch
from ml.train import Trainer
from tests.ml.toys import TINY, summary, toy_run

COINS = np.random.default_rng(0).random((200, 1)) < 0.5
CPU, CUDA = torch.device("cpu"), torch.device("cuda")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def trainer_of(folder, device=CPU):
    recipe = folder.read_recipe()
    cache = ImageCache(folder.path.parent, recipe.image_size)
    return Trainer(recipe, Loader(Manifest.load(folder.manifest), cache, recipe.view_count, device))


@pytest.mark.parametrize(
    ("capabilities", "expected"),
    [
        ([(8, 0)], torch.bfloat16),  # A100
        ([(7, 5)], torch.float16),  # T4
        ([(6, 1)], torch.float32),  # GTX 1080
        ([(8, 6), (7, 5)], torch.float16),
    ],
)
def test_the_oldest_card_sets_the_precision(monkeypatch, capabilities, expected):
    monkeypatch.setattr("torch.cuda.device_count", lambda: len(capabilities))
    monkeypatch.setattr("torch.cuda.get_device_capability", capabilities.__getitem__)
    assert devices.training_type(CUDA) == expected
    assert devices.training_type(CPU) == torch.float32


def test_float16_skips_a_step_that_overflows_and_resumes_at_its_scale(tmp_path, monkeypatch):
    monkeypatch.setattr("ml.train.training_type", lambda device: torch.float16)
    folder = toy_run(tmp_path, "run", replace(TINY, views="frontal", batch_size=4), COINS)
    trainer = trainer_of(folder)
    trainer.scaler.load_state_dict(trainer.scaler.state_dict() | {"scale": 2.0**40})
    before = trainer.net.head.linear.weight.clone()
    [batch] = trainer.loader.batches(trainer.plan.epoch(0)[:1])
    trainer.step(batch, batch.rows, 0.1)
    assert torch.equal(trainer.net.head.linear.weight, before)

    state = trainer.net, trainer.optimiser, trainer.scaler
    checkpoints.save_checkpoint(folder.checkpoint, *state, [])
    resumed = trainer_of(folder)
    next(resumed.fit(folder))
    assert resumed.scaler.get_scale() == 2.0**39

    resumed.scaler.load_state_dict(resumed.scaler.state_dict() | {"scale": 64.0})
    resumed.step(batch, batch.rows, 0.1)
    # Adam's first step moves a weight by the learning rate, whatever its gradient's size.
    moved = (resumed.net.head.linear.weight - before).abs().max().item()
    assert moved == pytest.approx(0.1, rel=0.01)


def test_mixed_precision_can_be_turned_off(tmp_path, monkeypatch):
    monkeypatch.setattr("ml.train.training_type", lambda device: torch.float16)
    trainer = trainer_of(toy_run(tmp_path, "run", replace(TINY, mixed_precision=False), COINS))
    assert (trainer.precision, trainer.scaler.is_enabled()) == (torch.float32, False)


def test_every_convolution_works_channels_last(tmp_path):
    """With one channel the two layouts look alike, and PyTorch could choose either."""
    trainer = trainer_of(toy_run(tmp_path, "run", TINY, COINS))
    strides = []
    for layer in trainer.net.modules():
        if isinstance(layer, torch.nn.Conv2d):
            layer.register_forward_hook(lambda _, given, made: strides.append(made.stride(1)))
    [batch] = trainer.loader.batches(trainer.plan.epoch(0)[:1])
    trainer.step(batch, batch.rows, 0.1)
    assert set(strides) == {1}


@pytest.mark.parametrize("processes", [1, 2, 3])
def test_the_weighted_loss_is_the_same_on_any_number_of_gpus(tmp_path, processes):
    trainer = trainer_of(toy_run(tmp_path, "run", replace(TINY, loss="weighted"), COINS))
    trainer.loader.manifest.labels[:5, 0] = [1, 0, 0, 0, MASKED]
    entropies = torch.tensor([[2.0], [0.3], [0.6], [0.9], [0.0]])
    trainer.processes, shares = processes, []
    for trainer.rank in range(processes):
        shares.append(trainer._share_of_loss(entropies[trainer.rank :: processes], np.arange(5)))
    # The positives' mean entropy, plus the negatives'.
    assert np.mean(shares) == pytest.approx(2.0 + 0.6)


def test_a_kill_just_after_a_checkpoint_loses_no_best_weights(tmp_path, monkeypatch):
    folder = toy_run(tmp_path, "run", replace(TINY, views="frontal", epochs=1), COINS)

    def kill(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("ml.checkpoints.save_weights", kill)
        list(trainer_of(folder).fit(folder))
    assert not folder.best("loss").exists()
    assert not any(isinstance(event, Epoch) for event in trainer_of(folder).fit(folder))
    unbroken = toy_run(tmp_path, "whole", folder.read_recipe(), COINS)
    list(trainer_of(unbroken).fit(unbroken))
    assert folder.best("loss").read_bytes() == unbroken.best("loss").read_bytes()


@pytest.mark.gpu
@needs_gpu
@pytest.mark.parametrize("precision", [torch.float16, torch.float32])
def test_a_gpu_learns_in_the_precision_of_older_cards(tmp_path, monkeypatch, precision):
    monkeypatch.setattr("ml.train.training_type", lambda device: precision)
    folder = toy_run(tmp_path, "run", replace(TINY, epochs=20), COINS, square_on_lateral=True)
    tasks.train(folder, tmp_path, lambda event: None)
    assert summary(folder)["auc"] > 0.98


@pytest.mark.gpu
@needs_gpu
def test_a_run_that_began_on_a_cpu_resumes_on_a_gpu(tmp_path):
    folder = toy_run(tmp_path, "run", replace(TINY, epochs=20), COINS, square_on_lateral=True)
    next(event for event in trainer_of(folder).fit(folder) if isinstance(event, Epoch))
    events = []
    tasks.train(folder, tmp_path, events.append)
    assert (len(events[0].history), events[0].device) == (1, torch.cuda.get_device_name())
    assert summary(folder)["auc"] > 0.98
