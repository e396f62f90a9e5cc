"""Several training processes under torchrun. On a CPU they talk through gloo instead of NCCL."""

import contextlib
import os
import signal
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from common.refusal import Refusal
from jobs.claims import Interrupted
from ml.events import Started
from ml.results import Epoch
from tests.ml.test_devices import trainer_of
from tests.ml.toys import TINY, summary, toy_run
from tests.site.browsing import wait_for
from training.child import ml_events
from training.gpus import NO_GPU

COINS = np.random.default_rng(0).random((500, 1)) < 0.5
ENDLESS = replace(TINY, epochs=100_000)


def training(folder, processes, environment=NO_GPU):
    return ml_events(["train", folder.path, "--cache", folder.path.parent], processes, environment)


def first(kind, events):
    return next(event for event in events if isinstance(event, kind))


def processes_of(folder):
    """By id, whether it is torchrun itself. Linux only."""
    found = {}
    for listing in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if str(folder.path) in (command := listing.read_text()):
                found[int(listing.parent.name)] = "torch.distributed.run" in command
    return found


@pytest.mark.full
def test_two_processes_share_validation_stop_together_and_resume_as_one(tmp_path):
    # With one finding, the LSTM has a weight that gets no gradient.
    recipe = replace(ENDLESS, head="lstm")
    folder = toy_run(tmp_path, "run", recipe, COINS, square_on_lateral=True)
    with contextlib.closing(training(folder, 2)) as events:
        assert first(Started, events).device == "2 x CPU"
        first(Epoch, events)
        assert len(processes_of(folder)) == 3
    assert not processes_of(folder)

    alone = trainer_of(folder)
    last = next(alone.fit(folder)).history[-1]
    assert vars(alone._validate()) == pytest.approx(vars(last.validation), abs=1e-5)


@pytest.mark.full
def test_three_processes_take_over_from_one_with_fewer_validation_exams_than_they(tmp_path):
    recipe = replace(TINY, epochs=8, validation_sample=2, loss="weighted")
    folder = toy_run(tmp_path, "run", recipe, COINS, square_on_lateral=True)
    first(Epoch, trainer_of(folder).fit(folder))
    epochs = [event.epoch for event in training(folder, 3) if isinstance(event, Epoch)]
    assert epochs == list(range(2, 9))
    assert summary(folder)["auc"] > 0.98


@pytest.mark.full
@pytest.mark.parametrize("is_torchrun", [False, True])
@pytest.mark.parametrize(
    ("sent", "outcome"),
    [
        (signal.SIGKILL, lambda: pytest.raises(Refusal, match="memory runs out")),
        (signal.SIGTERM, lambda: pytest.raises(Interrupted)),
    ],
)
def test_a_signal_to_any_process_ends_all_and_is_named(tmp_path, is_torchrun, sent, outcome):
    folder = toy_run(tmp_path, "run", ENDLESS, COINS)
    events = training(folder, 2)
    first(Epoch, events)
    os.kill(max(pid for pid, kind in processes_of(folder).items() if kind == is_torchrun), sent)
    with outcome():
        list(events)
    wait_for(lambda: not processes_of(folder), 10)


@pytest.mark.full
def test_cancelling_ends_a_process_that_hangs(tmp_path):
    folder = toy_run(tmp_path, "run", ENDLESS, COINS)
    with contextlib.closing(training(folder, 2)) as events:
        first(Epoch, events)
        os.kill(max(processes_of(folder)), signal.SIGSTOP)
    wait_for(lambda: not processes_of(folder), 10)


@pytest.mark.full
def test_processes_that_fail_together_give_one_clear_message(tmp_path):
    with pytest.raises(Refusal, match=r"^2 GPUs need a batch_size of two for each\.$"):
        list(training(toy_run(tmp_path, "run", replace(TINY, batch_size=3), COINS), 2))


@pytest.mark.full
def test_an_unforeseen_error_shows_its_own_traceback_and_not_torchruns(tmp_path):
    folder = toy_run(tmp_path, "run", TINY, COINS)
    folder.checkpoint.write_bytes(b"not a checkpoint")
    with pytest.raises(Refusal, match="SafetensorError"):
        list(training(folder, 2))


@pytest.mark.gpu
@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="there are not two GPUs")
def test_two_gpus_train_one_model(tmp_path):
    folder = toy_run(tmp_path, "run", replace(TINY, epochs=8), COINS, square_on_lateral=True)
    started = first(Started, list(training(folder, 2, {})))
    assert started.device == f"2 x {torch.cuda.get_device_name()}"
    assert summary(folder)["auc"] > 0.98
